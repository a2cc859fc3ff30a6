// Predicts for a graph that the program holds in its own arrays.
//
//   napgnn train examples/clubs --label club --out runs/clubs
//   example_predict runs/clubs

#include <iostream>
#include <napgnn/napgnn.hpp>

int main(int argc, char** argv) try {
  using napgnn::Column, napgnn::Role;
  const napgnn::Model model = napgnn::Model::load(argc > 1 ? argv[1] : "runs/clubs");
  napgnn::Dataset graph = napgnn::Dataset::of_edges(3, {0, 1}, {1, 2});
  graph.node_columns = {Column::of_numbers("age", Role::kFeature, 1, {46, 65, 23}),
                        Column::of_text("district", Role::kFeature, {"Old Town", "Hillside", "Old Town"})};
  graph.edge_columns = {Column::of_numbers("years", Role::kFeature, 1, {5, 2})};
  for (const int32_t best : model.predict(graph).classes) std::cout << model.classes()[best] << '\n';
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
