#include "tests/support/circuit.h"

tb_status test_try_circuit(circuit_recipe recipe, test_circuit *made) {
    tb_arrays *arrays = scratch_arrays();
    TB_TRY(circuit_make_problem(&recipe, arrays, made->warning));
    made->graph = circuit_graph_of(arrays);
    made->data = circuit_data_of(arrays, "data");
    return TB_OK;
}

test_circuit test_make_circuit(circuit_recipe recipe) {
    test_circuit made;
    assert_ok(test_try_circuit(recipe, &made));
    return made;
}

tb_status test_try_circuit_texts(const char *circuit, const char *data, test_circuit *made) {
    scratch_write("c", circuit, strlen(circuit));
    scratch_write("d", data, strlen(data));
    return test_try_circuit((circuit_recipe){.circuit = "c", .data = "d"}, made);
}

test_circuit test_circuit_texts(const char *circuit, const char *data) {
    test_circuit made;
    cr_assert_eq(test_try_circuit_texts(circuit, data, &made), TB_OK, "%s\n%s\n%s", tb_reason(),
                 circuit, data);
    return made;
}
