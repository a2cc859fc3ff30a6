#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "suite/graphs.hpp"

namespace napgnn::test {

/// One check of the operations, which throws an Error that says what differed. Every back end must pass all.
struct SuiteCheck {
  std::string name;
  std::function<void(Backend&)> run;
};

using Suite = std::vector<SuiteCheck>;

const Suite& operation_suite();

/// Mean, max and NAP against the reference, on a shape that matters to one back end.
void check_aggregations(Backend& backend, const EdgeList& edges, int64_t heads, int64_t head_width,
                        bool edge_data);

void add_aggregation_checks(Suite& suite);
void add_block_checks(Suite& suite);
void add_complete_checks(Suite& suite);
void add_dense_checks(Suite& suite);
void add_edge_case_checks(Suite& suite);
void add_link_checks(Suite& suite);
void add_network_checks(Suite& suite);
void add_training_checks(Suite& suite);
void add_variant_checks(Suite& suite);
void add_witness_checks(Suite& suite);

}  // namespace napgnn::test
