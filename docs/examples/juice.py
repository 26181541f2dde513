"""PyJuice (Liu, Ahmed and Van den Broeck, 2024) as an implementation of the circuit suite.

twinbench bench circuit/forward circuit/flows --plugin juice.py --impl gpu,pyjuice \\
    --circuit hclt-comb --latents 256 --precision tf32,bf16

PyJuice stores float32 and multiplies in bf16 or fp16 forward, so its rows are those of bf16. It
gets the largest blocks that the circuit allows, and CUDA graphs. With `pip install pyjuice[cuda]`
it also times its CUTLASS kernels against its Triton ones, and takes the faster.
"""

import math

import numpy as np
import pyjuice
import torch
import twinbench as tb

INPUT, PRODUCT, SUM = range(3)
MAX_BLOCK = 1024


class Circuit:
    """A problem's vectors as PyJuice's nodes. docs/plugins.md describes the arrays."""

    def __init__(self, problem):
        self.problem = problem
        self.owners = {}  # From each matrix to the first nodes that use it.
        vectors = problem["vectors"]
        inner = vectors[:-1]
        cuts = {int(n) for m in inner[inner[:, 0] == SUM, 5] for n in self.blocks_of(m)[:, :4].flat}
        self.block = math.gcd(MAX_BLOCK, *inner[:, 1].tolist(), *cuts)
        if self.block < 16:
            raise tb.Skip("this example takes only circuits with blocks of 16 nodes or more")
        nodes = []
        for kind, width, variable, first, count, matrix in vectors.tolist():
            children = [nodes[child] for child in problem["children"][first : first + count]]
            if kind == INPUT:
                nodes.append(self.inputs(variable, width, matrix))
            elif kind == PRODUCT:
                nodes.append(pyjuice.multiply(*children))
            else:
                nodes.append(self.sums(children, width, matrix))
        self.root = nodes[-1]

    def blocks_of(self, matrix):
        first, count = self.problem["matrices"][matrix][2:4]
        return self.problem["blocks"][first : first + count]

    def places(self, matrix):
        """The place of each entry among the parameters, or -1."""
        places = np.full(self.problem["matrices"][matrix][:2], -1)
        for row, rows, column, columns, offset in self.blocks_of(matrix):
            block = offset + np.arange(rows * columns).reshape(rows, columns)
            places[row : row + rows, column : column + columns] = block
        return places

    def parameters_at(self, places):
        return torch.from_numpy(np.where(places < 0, 0, self.problem["parameters"][places])).float()

    def inputs(self, variable, width, matrix):
        if matrix in self.owners:
            return self.owners[matrix][0].duplicate(variable, tie_params=True)
        places = self.places(matrix).T.copy()
        distribution = pyjuice.distributions.Categorical(num_cats=places.shape[1])
        nodes = pyjuice.inputs(variable, num_nodes=width, dist=distribution, block_size=self.block)
        nodes.set_params(self.parameters_at(places), normalize=False)
        self.owners[matrix] = nodes, places
        return nodes

    def sums(self, children, width, matrix):
        children = [child if child.is_prod() else pyjuice.multiply(child) for child in children]
        if matrix in self.owners:
            return self.owners[matrix][0].duplicate(*children, tie_params=True)
        height = min(width, self.block)
        tiles = self.places(matrix).reshape(width // height, height, -1, self.block).swapaxes(1, 2)
        edges = np.nonzero((tiles >= 0).any(axis=(2, 3)))
        nodes = pyjuice.summate(
            *children, num_nodes=width, block_size=height, edge_ids=torch.tensor(np.array(edges))
        )
        nodes.set_params(self.parameters_at(tiles[edges]), normalize=False)
        self.owners[matrix] = nodes, tiles[edges]
        return nodes


@tb.Builtin("circuit/forward").implementation(
    arrays="torch", device="gpu", precisions=["bf16"], name="pyjuice"
)
class Forward:
    """PyJuice, with CUDA graphs."""

    def __init__(self, problem, axes):
        self.answer = {"design": "blocks", "values": "logarithms"}
        self.batch = axes["batch"]
        self.circuit = Circuit(problem)
        self.device = torch.device("cuda", torch.cuda.current_device())
        self.model = pyjuice.compile(
            self.circuit.root, max_tied_ns_per_parflow_block=2**30, verbose=False
        )
        self.model.to(self.device)
        self.load(problem)

    def load(self, problem):
        """A witness has other rows of data, and the same circuit."""
        data = torch.from_numpy(problem["data"].astype(np.int64)).to(self.device)
        self.batches = [
            (rows.clamp(min=0), {"missing_mask": rows < 0} if (rows < 0).any() else {})
            for rows in data.split(self.batch)
        ]

    def visit(self, rows, options):
        return self.model(rows, record_cudagraph=True, **options)[:, 0]

    def run(self):
        with torch.no_grad():
            return {"log_likelihoods": torch.cat([self.visit(*batch) for batch in self.batches])}


@tb.Builtin("circuit/flows").implementation(
    arrays="torch", device="gpu", precisions=["bf16"], name="pyjuice"
)
class Flows(Forward):
    """PyJuice, with CUDA graphs."""

    def __init__(self, problem, axes):
        super().__init__(problem, axes)
        self.parameter_count = problem["parameters"].size
        self.model.init_param_flows()
        self.layers = list(self.model.input_layer_group)
        self.run()  # Recording the graphs adds to the flows.

    def visit(self, rows, options):
        log_likelihoods = super().visit(rows, options)
        self.model.backward(rows, record_cudagraph=True, **options)
        return log_likelihoods

    def run(self):
        holders = [self.model, *self.layers]
        flows = {f"flows{i}": holder.param_flows.zero_() for i, holder in enumerate(holders)}
        return super().run() | flows

    def fetch(self, result):
        """Puts the flows in the order of the problem's parameters."""
        flows = np.zeros(self.parameter_count + 1)  # The last takes those of absent entries.
        self.model.update_param_flows(clone=False)
        for i, layer in enumerate(self.layers, start=1):
            of_layer = result[f"flows{i}"].cpu()
            for nodes in layer.nodes:
                nodes._param_flows = of_layer[slice(*nodes._param_flow_range)]
        for nodes, places in self.circuit.owners.values():
            flows[places] = nodes.get_param_flows().reshape(places.shape).numpy()
        return {"log_likelihoods": result["log_likelihoods"], "flows": flows[:-1]}
