// napgnn's side of latency.py, through the public interface alone.
//
//   bench_latency MODEL GRAPH NODES EDGES REPEATS
//
// GRAPH holds the senders, the receivers and the features. It prints the first prediction, and then the
// milliseconds of each later one.

#include <chrono>
#include <fstream>
#include <iostream>
#include <napgnn/napgnn.hpp>

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const napgnn::Model model = napgnn::Model::load(argv[1], {.threads = 2});
  const int64_t nodes = std::stoll(argv[3]);
  const int64_t width = model.node_inputs().at(0).width;
  std::vector<int32_t> src(std::stoll(argv[4]));
  std::vector<int32_t> dst(src.size());
  std::vector<float> x(nodes * width);
  std::ifstream file(argv[2], std::ios::binary);
  const auto read = [&](auto& values) {
    file.read(reinterpret_cast<char*>(values.data()), 4 * std::ssize(values));
  };
  read(src);
  read(dst);
  read(x);
  const auto predict = [&] {
    napgnn::Dataset graph = napgnn::Dataset::of_edges(nodes, src, dst);
    graph.node_columns = {napgnn::Column::of_view("x", width, x)};
    return model.predict(graph);
  };
  const napgnn::Prediction first = predict();
  for (const float value : first.values.row(0)) std::cout << value << ' ';
  std::cout << std::endl;
  for (int repeat = std::stoi(argv[5]); repeat > 0; --repeat) {
    const auto start = std::chrono::steady_clock::now();
    predict();
    std::cout << std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count()
              << ' ';
  }
}
