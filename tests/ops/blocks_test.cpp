// One block of each model, against the numbers of the paper's authors' own layer, and the added layers
// against PyTorch Geometric's.

#include "nn/aggregators.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"
#include "datasets/io/hdf5.hpp"
#include "nn/message_layers.hpp"
#include "ops/backends.hpp"
#include "ops/tape.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

/// The file keeps query, key and value apart.
std::vector<float> read_parameter(const Hdf5Reader& file, const std::string& group, const std::string& name) {
  if (name.starts_with("nap.")) return file.read<float>(group + name.substr(4)).values;
  if (!name.starts_with("qkv.")) return file.read<float>(group + name).values;
  std::vector<float> joined;
  for (const char* part : {"query", "key", "value"}) {
    const std::vector<float> values = file.read<float>(group + part + name.substr(3)).values;
    joined.insert(joined.end(), values.begin(), values.end());
  }
  return joined;
}

/// Within 1e-4, or 1e-5 of the largest value where that is more. NAP's gradients here reach 265, and
/// computing only q and k in float32, with the rest in float64, already moves them by 5e-4.
void check_close(const std::string& name, const Tensor& tensor, const std::vector<float>& expected) {
  double bound = 1e-4;
  for (const double value : expected) bound = std::max(bound, 1e-5 * std::abs(value));
  const std::vector<float> actual = tensor.to_host();
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double difference = std::abs(double{actual[i]} - expected[i]);
    largest = std::max(largest, std::isnan(difference) ? INFINITY : difference);
  }
  INFO(name);
  CHECK(largest < bound);
}

void check_block(Backend& backend, const Hdf5Reader& file, const std::string& model) {
  const Array<float> features = file.read<float>("x");
  const int64_t nodes = features.shape[0];
  BlockConfig config = {.dim = features.shape[1], .heads = file.integer_attribute("/", "heads")};
  if (model == "nap") config.epsilon = static_cast<float>(file.real_attribute(model, "epsilon"));
  Parameters parameters(backend, 0);
  const auto block = checked_aggregator(model, config).make_block(parameters, "", config);
  int64_t stored = 0;
  for (const std::string& name : file.members(model + "/weights")) {
    stored += std::ssize(file.read<float>(concat(model, "/weights/", name)).values);
  }
  REQUIRE(parameters.count() == stored);
  for (const Parameter& parameter : parameters.list()) {
    parameter.value.assign(read_parameter(file, model + "/weights/", parameter.name));
  }

  const Tensor x = Tensor(backend, nodes, config.dim, features.values).require_gradient();
  const GraphBatch batch = {
      Graph(backend, nodes, file.read<int32_t>("source").values, file.read<int32_t>("target").values)};
  Pass no_dropout;
  Tape tape;
  const Tensor out = block->forward(x, batch, no_dropout);
  tape.backward(out, Tensor(backend, nodes, config.dim, file.read<float>("grad_output").values));
  check_close("output", out, file.read<float>(model + "/output").values);
  check_close("grad_x", x.gradient().take(), file.read<float>(model + "/grad_x").values);
  for (const Parameter& parameter : parameters.list()) {
    check_close(parameter.name, parameter.value.gradient().take(),
                read_parameter(file, model + "/grads/", parameter.name));
  }
}

void check_layer(Backend& backend, const Hdf5Reader& file, const std::string& group) {
  const auto read = [&](const std::string& name) {
    return file.read<float>(concat(group, "/", name)).values;
  };
  const Array<float> features = file.read<float>(group + "/x");
  const int64_t nodes = features.shape[0];
  const BlockConfig config = {
      .dim = features.shape[1],
      .heads = file.integer_attribute("/", "heads"),
      .mean_log_degree = static_cast<float>(file.real_attribute(group, "mean_log_degree"))};
  Parameters parameters(backend, 0);
  const auto layer = find_named(message_layers(), "layer", group.substr(0, group.find('.')))
                         .make_block(parameters, "", config);
  for (const Parameter& parameter : parameters.list())
    parameter.value.assign(read("weights/" + parameter.name));

  GraphBatch batch = {Graph(backend, nodes, file.read<int32_t>(group + "/source").values,
                            file.read<int32_t>(group + "/target").values)};
  if (group.ends_with(".weighted"))
    batch.edge_weights = Tensor(backend, batch.graph.num_edges(), 1, read("edge_weights"));
  const Tensor x = Tensor(backend, nodes, config.dim, features.values).require_gradient();
  Pass pass;
  Tape tape;
  const Tensor out = layer->forward(x, batch, pass);
  tape.backward(out, Tensor(backend, nodes, config.dim, read("grad_output")));
  check_close("output", out, read("output"));
  check_close("grad_x", x.gradient().take(), read("grad_x"));
  for (const Parameter& parameter : parameters.list())
    check_close(parameter.name, parameter.value.gradient().take(), read("grads/" + parameter.name));
}

}  // namespace

// tests/cross_check/layer_fixture.py writes the file.
TEST_CASE("the added layers give PyTorch Geometric's outputs and gradients") {
  const Hdf5Reader file(fixture_path("layers/pyg.h5"));
  std::vector<std::string> groups = names_of(message_layers());
  std::erase(groups, "mlp");
  groups.insert(groups.end(), {"gcn.weighted", "lcm.irregular"});
  for (const auto& backend : backends_under_test()) {
    for (const std::string& group : groups) {
      INFO(group << " on " << backend->description());
      check_layer(*backend, file, group);
    }
  }
}

TEST_CASE("the six blocks match the reference", "[shared]") {
  const Hdf5Reader file(shared_path("reference/blocks.h5"));
  for (const auto& backend : backends_under_test()) {
    for (const char* model : {"nap", "softmax", "bert", "non", "sum", "max"}) {
      INFO(model << " on " << backend->description());
      check_block(*backend, file, model);
    }
  }
}

}  // namespace napgnn::test
