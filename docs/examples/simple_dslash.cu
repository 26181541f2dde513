// The Dslash as it is written down, a thread to a site, in a stream of its own. The same function
// also runs on the host, where it is easier to debug.
//
//     flags=$(pkg-config --cflags twinbench)
//     nvcc -O3 -shared -Xcompiler -fPIC $flags simple_dslash.cu -o simple.so
//     twinbench bench lattice/dslash --plugin simple.so --precision double --recon 18
#include <cuda/std/complex>
#include <twinbench.h>

namespace {

using complex = cuda::std::complex<double>;

struct matrix {
    complex e[3][3];
};

struct spinor {
    complex e[4][3];
};

struct dslash {
    int extent[4];      // x, y, z, t.
    int sites, sources; // Sites of one parity.
    int parity, sign;   // The sign of gamma in a forward hop.
    double space_weight, boundary;
    matrix *links;
    spinor *in, *out;
    cudaStream_t stream;
};

// Each row of a gamma matrix has one entry: i to this power, in this column.
__host__ __device__ complex gamma_entry(int mu, int row, int *column) {
    const int powers[4][4] = {{1, 1, 3, 3}, {2, 0, 0, 2}, {1, 3, 3, 1}, {0, 0, 0, 0}};
    const int power = powers[mu][row];
    *column = mu < 2 ? 3 - row : row ^ 2;
    return {double((power == 0) - (power == 2)), double((power == 1) - (power == 3))};
}

__host__ __device__ int64_t site_at(const dslash &d, const int x[4]) {
    return x[0] + d.extent[0] * (x[1] + d.extent[1] * (x[2] + int64_t(d.extent[2]) * x[3]));
}

__host__ __device__ void add_hop(const dslash &d, const spinor *in, const int x[4], int mu,
                                 int step, spinor &sum) {
    int y[4] = {x[0], x[1], x[2], x[3]};
    y[mu] = (x[mu] + step + d.extent[mu]) % d.extent[mu];
    const double weight = mu < 3 ? d.space_weight : y[mu] != x[mu] + step ? d.boundary : 1;
    const matrix &u = d.links[4 * site_at(d, step > 0 ? x : y) + mu];
    const spinor &psi = in[site_at(d, y) / 2];
    for (int s = 0; s < 4; s++) {
        int t = 0;
        const complex gamma = double(step * d.sign) * gamma_entry(mu, s, &t);
        for (int b = 0; b < 3; b++) {
            const complex projected = weight * (psi.e[s][b] + gamma * psi.e[t][b]);
            for (int a = 0; a < 3; a++)
                sum.e[s][a] += (step > 0 ? u.e[a][b] : conj(u.e[b][a])) * projected;
        }
    }
}

__host__ __device__ void write_row(const dslash &d, int64_t row) {
    int x[4];
    int64_t rest = 2 * (row % d.sites);
    for (int mu = 0; mu < 4; rest /= d.extent[mu++])
        x[mu] = int(rest % d.extent[mu]);
    x[0] += (x[1] + x[2] + x[3] + d.parity) % 2;
    spinor sum = {};
    for (int mu = 0; mu < 4; mu++)
        for (int step = -1; step <= 1; step += 2)
            add_hop(d, d.in + row / d.sites * d.sites, x, mu, step, sum);
    d.out[row] = sum;
}

__host__ __device__ int64_t rows_of(const dslash &d) {
    return int64_t(d.sites) * d.sources;
}

__global__ void write_rows(dslash d) {
    const int64_t row = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row < rows_of(d))
        write_row(d, row);
}

tb_status check(cudaError_t error) {
    return error == cudaSuccess ? TB_OK : TB_FAIL(TB_SYSTEM_ERROR, "%s", cudaGetErrorString(error));
}

tb_status supports(const tb_values *axes) {
    if (tb_precision_of(axes) != TB_DOUBLE || tb_integer(axes, "recon") != 18 ||
        !tb_is(axes, "gauge-fix", "none"))
        return TB_FAIL(TB_UNSUPPORTED, "it uses the links as they are, in double");
    return TB_OK;
}

tb_status setup(const tb_context *context, void *state, const tb_values *axes,
                const tb_arrays *problem) {
    dslash &d = *static_cast<dslash *>(state);
    const tb_array *links = tb_arrays_find(problem, "links");
    for (int mu = 0; mu < 4; mu++)
        d.extent[mu] = int(links->shape[3 - mu]);
    d.sites = d.extent[0] / 2 * d.extent[1] * d.extent[2] * d.extent[3];
    d.sources = int(tb_integer(axes, "rhs"));
    d.parity = tb_is(axes, "parity", "odd");
    d.sign = tb_is(axes, "adjoint", "yes") ? 1 : -1;
    d.space_weight = 1 / tb_real(axes, "anisotropy");
    d.boundary = tb_is(axes, "time-boundary", "antiperiodic") ? -1 : 1;
    TB_TRY(tb_device_copy(context, links->data, 8 * int64_t(d.sites), sizeof(matrix), &d.links));
    TB_TRY(tb_device_copy(context, tb_arrays_data(problem, "source"), rows_of(d), sizeof(spinor),
                          &d.in));
    TB_TRY(tb_pool_take(context->device, rows_of(d), sizeof(spinor), &d.out));
    return context->stream ? check(cudaStreamCreateWithFlags(&d.stream, cudaStreamNonBlocking))
                           : TB_OK;
}

tb_status poison(const tb_context *context, void *state) {
    const dslash &d = *static_cast<dslash *>(state);
    return tb_poison(context, d.out, rows_of(d) * sizeof(spinor));
}

tb_status run(const tb_context *, void *state) {
    const dslash &d = *static_cast<dslash *>(state);
    if (!d.stream) {
        for (int64_t row = 0; row < rows_of(d); row++)
            write_row(d, row);
        return TB_OK;
    }
    write_rows<<<unsigned((rows_of(d) + 127) / 128), 128, 0, d.stream>>>(d);
    return check(cudaGetLastError());
}

tb_status fetch(const tb_context *context, void *state, const tb_arrays *output, tb_values *) {
    const dslash &d = *static_cast<dslash *>(state);
    return tb_device_memory(context)->copy(tb_arrays_data(output, "result"), d.out,
                                           rows_of(d) * sizeof(spinor));
}

void teardown(void *state) {
    if (cudaStream_t stream = static_cast<dslash *>(state)->stream)
        cudaStreamDestroy(stream);
}

const tb_implementation on_gpu = {"simple",
                                  "the formula, a thread to a site",
                                  TB_GPU,
                                  false,
                                  sizeof(dslash),
                                  supports,
                                  setup,
                                  poison,
                                  run,
                                  fetch,
                                  teardown};
const tb_implementation on_host = {"simple-host",
                                   "the same on one CPU thread",
                                   TB_CPU,
                                   true,
                                   sizeof(dslash),
                                   supports,
                                   setup,
                                   poison,
                                   run,
                                   fetch,
                                   teardown};
const tb_addition additions[] = {{"lattice/dslash", &on_gpu}, {"lattice/dslash", &on_host}, {}};

} // namespace

const tb_plugin twinbench_plugin = {TB_API_VERSION, additions, nullptr};
