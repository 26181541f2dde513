// A compiled circuit and its buffers on a device.
#pragma once

#include "core/base/context.h"
#include "core/circuit/layout.h"

TB_BEGIN_C

typedef enum { CIRCUIT_FORWARD, CIRCUIT_FLOWS, CIRCUIT_EM } circuit_task;

typedef enum {
    CIRCUIT_ANY_PATH,
    CIRCUIT_BLOCKS, // Matrix products, with a scale for each vector and sample.
    CIRCUIT_NODES,  // No matrix products, and a scale for each node and sample.
    CIRCUIT_NAIVE,  // The same as a baseline: with no fusing and no replay.
} circuit_path;

typedef enum { CIRCUIT_KEPT_IF_ROOM, CIRCUIT_KEPT, CIRCUIT_RECOMPUTED } circuit_products;

typedef struct {
    circuit_task task;
    tb_precision precision;
    int64_t batch;
    circuit_path path;
    circuit_products products;
    double room_bytes; // For CIRCUIT_KEPT_IF_ROOM, and for joining batches.
    double step, pseudocount;
    bool full_batch; // One update an epoch.
    int64_t epochs;  // That the numbers must stay in range for.
    int64_t rows;    // Of the data. If they are given, the node path may join batches.
} circuit_settings;

typedef struct {
    // Of those that are not zero. The lower bound also holds for a node's flow in an update.
    double least_parameter, max_parameter;
    double least_value; // Of a sum on the block path, beside the scale of its vector.
} circuit_range;

// The distribution of one sum, or those of neighbouring nodes of a table.
typedef struct {
    int64_t offset;
    int32_t entries;       // Of each, without a table's total.
    int32_t stride, nodes; // Of a table.
} circuit_distribution;

enum { CIRCUIT_TABLE_NODES = 32 };

typedef struct {
    circuit_settings settings; // With the path, the precision and the products settled.
    circuit_layout layout;
    circuit_range range;
    // A longer product keeps an exponent for each node until its end, since a node that falls far
    // behind the others may still overtake them.
    int short_product;
    bool fused;          // The block path takes the steps of fused_steps.h.
    bool counts_once;    // It overwrites all the tables' flows in one step, after its last layer.
    tb_precision stored; // Of weights and values: the settings', but single off the block path.
    tb_precision real;   // Of the flows and the masters: double or single.

    void *weights;
    void *flows;   // Laid out like the weights. A table's last row collects the missing values'.
    void *masters; // For EM: the parameters unrounded, and -1 where absent.
    int32_t *rows; // [variable][sample]: a table's row. After them, 1 for a sample that counts.
    double *log_likelihoods; // [sample]
    int32_t *out_of_range;   // A flag, which an update or a check of the values may set.

    int64_t sum_count, table_count;
    const circuit_distribution *sums, *tables;
    bool has_missing;
} circuit_job;

TB_END_C
