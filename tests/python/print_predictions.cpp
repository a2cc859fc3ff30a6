// The C++ side of test_interfaces.py: a line each of a model's predictions, and of both its embeddings.
//
//   print_predictions MODEL DATASET

#include <cstdio>
#include <napgnn/files.hpp>
#include <napgnn/napgnn.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const napgnn::Model model = napgnn::Model::load(argv[1]);
  const napgnn::Dataset data = napgnn::read_dataset(argv[2]);
  for (const napgnn::Matrix& matrix : {model.predict(data).values, model.embed(data, napgnn::Level::kNode),
                                       model.embed(data, napgnn::Level::kGraph)}) {
    for (const float value : matrix.values) std::printf("%.9g ", value);
    std::printf("\n");
  }
}
