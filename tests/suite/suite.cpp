#include "suite/suite.hpp"

namespace napgnn::test {

const Suite& operation_suite() {
  static const Suite all = [] {
    Suite suite;
    add_dense_checks(suite);
    add_aggregation_checks(suite);
    add_complete_checks(suite);
    add_edge_case_checks(suite);
    add_network_checks(suite);
    add_variant_checks(suite);
    add_witness_checks(suite);
    add_block_checks(suite);
    add_link_checks(suite);
    add_training_checks(suite);
    return suite;
  }();
  return all;
}

}  // namespace napgnn::test
