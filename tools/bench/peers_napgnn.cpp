// napgnn's side of peers.py. It answers each line of standard input with one line:
//
//   case WORK AGGREGATOR WIDTH DATASET   sets up a kernel or a step
//   write                                writes the case for the peers, and its own results
//   time WORK REPEATS                    gives the milliseconds of a kernel, a step or a step's products

#include <iostream>

#include "bench/timing.hpp"
#include "bench/workloads.hpp"
#include "core/parse.hpp"
#include "cpu/cpu.hpp"
#include "datasets/graph/edges.hpp"
#include "datasets/io/npz.hpp"
#include "datasets/load/load.hpp"
#include "ops/pooling.hpp"

namespace napgnn {
namespace {

constexpr int64_t kHeads = 4;
constexpr int64_t kLayers = 3;
constexpr int64_t kGraphsInBatch = 128;

void write(NpzWriter& file, const std::string& name, const Tensor& tensor) {
  file.write(name, {tensor.rows(), tensor.cols()}, tensor.to_host());
}

/// The inputs that a graph from columns to rows stands for, with their zeros.
Tensor dense(const Graph& graph, int64_t columns, const Tensor& weights) {
  std::vector<float> identity(graph.num_senders() * columns);
  for (int64_t c = 0; c < columns; ++c) identity[c * columns + c] = 1;
  return pool(graph, Reducer::kSum, {graph.backend(), graph.num_senders(), columns, identity},
              {.weights = weights});
}

void write_edges(NpzWriter& file, const Graph& graph, const char* receivers) {
  const Csr& csr = graph.incoming().csr;
  std::vector<int32_t> dst;
  for (int32_t row = 0; row < csr.num_rows; ++row) dst.resize(csr.offsets[row + 1], row);
  file.write(receivers, {csr.num_edges}, dst);
  if (graph.has_senders())
    file.write("src", {csr.num_edges}, std::vector(csr.neighbors, csr.neighbors + csr.num_edges));
}

Dataset prepared(const std::string& name) {
  Dataset data = load_dataset(name, {});
  prepare_edges(data, {});
  return data;
}

class Case {
 public:
  Case(Backend& backend, const std::string& work, const std::string& aggregator, int64_t width,
       const std::string& dataset)
      : batch_(backend, prepared(dataset), kGraphsInBatch) {
    if (work == "kernel") {
      kernel_.emplace(batch_.inputs->graph, aggregator, width, kHeads);
    } else {
      step_.emplace(
          batch_, NetworkConfig{
                      aggregator, {.dim = width, .heads = kHeads, .bias_init = 1}, kLayers, {}, "mean+sum"});
    }
  }

  const Graph& graph() const { return batch_.inputs->graph; }

  void run(const std::string& work) {
    if (work == "kernel") {
      kernel_->run();
    } else if (work == "step") {
      step_->run();
    } else {
      (products_ ? *products_ : products_.emplace(batch_, step_->network())).run();
    }
  }

  void write_files(const std::filesystem::path& folder) {
    NpzWriter given(folder / "case.npz");
    NpzWriter results(folder / "napgnn.npz");
    write_edges(given, graph(), "dst");
    kernel_ ? write_kernel(given, results) : write_step(given, results);
    given.commit();
    results.commit();
  }

 private:
  void write_kernel(NpzWriter& given, NpzWriter& results) const {
    const std::vector<Tensor> outputs = kernel_->run();
    write(given, "d_out", kernel_->d_out());
    write(results, "out", outputs[0]);
    for (size_t i = 0; i < kernel_->inputs().size(); ++i) {
      const Parameter& input = kernel_->inputs()[i];
      write(given, "inputs." + input.name, input.value);
      write(results, "d_" + input.name, outputs[i + 1]);
    }
  }

  void write_step(NpzWriter& given, NpzWriter& results) {
    const Inputs& nodes = batch_.inputs->nodes;
    if (nodes.numbers)
      write(given, "x",
            nodes.nonzeros ? dense(*nodes.nonzeros, nodes.nonzeros->num_senders() - 1, nodes.numbers)
                           : nodes.numbers);
    if (nodes.codes) write(given, "one_hot", dense(*nodes.codes, nodes.codes->num_senders(), {}));
    if (batch_.inputs->membership) write_edges(given, *batch_.inputs->membership, "graph");
    write(given, "y", batch_.targets);
    given.write<double>("lr", {}, {bench::TrainingStep::kRate});
    for (const Parameter& parameter : step_->network().parameters().list())
      write(given, "weights." + parameter.name, parameter.value);
    write(results, "logits", step_->network().forward(*batch_.inputs));
    results.write<float>("losses", {2}, {step_->run(), step_->run()});
  }

  bench::Batch batch_;
  std::optional<bench::Aggregation> kernel_;
  std::optional<bench::TrainingStep> step_;
  std::optional<bench::ProductsAlone> products_;
};

void serve(const std::filesystem::path& folder, int threads) {
  const std::shared_ptr<Backend> backend = make_cpu_backend(threads);
  std::cout << backend->description() << std::endl;
  std::optional<Case> current;
  for (std::string command, work; std::cin >> command; std::cout << std::endl) {
    if (command == "case") {
      std::string aggregator;
      std::string dataset;
      int64_t width = 0;
      std::getline(std::cin >> work >> aggregator >> width >> std::ws, dataset);
      current.reset();
      backend->memory().trim();
      const Graph& graph = current.emplace(*backend, work, aggregator, width, dataset).graph();
      std::cout << graph.num_receivers() << " nodes, " << graph.num_edges() << " edges";
    } else if (command == "write") {
      current.value().write_files(folder);
    } else {
      int repeats = 0;
      for (std::cin >> work >> repeats; repeats > 0; --repeats)
        std::cout << bench::time_ms(*backend, [&] { current.value().run(work); }) << ' ';
    }
  }
}

}  // namespace
}  // namespace napgnn

int main(int argc, char** argv) {
  try {
    if (argc != 3) napgnn::fail_usage("usage: bench_peers FOLDER THREADS; peers.py runs it");
    napgnn::serve(argv[1], napgnn::parse_option<int>("THREADS", argv[2]));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
