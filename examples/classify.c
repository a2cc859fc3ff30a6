/* Classifies the nodes of a graph from C.
 *
 *   napgnn train examples/clubs --label club --out runs/clubs
 *   example_classify runs/clubs
 */

#include <napgnn/napgnn.h>
#include <stdio.h>

static void print_classes(const napgnn_model* model, const napgnn_matrix* probabilities) {
  const int64_t classes = napgnn_matrix_cols(probabilities);
  for (int64_t node = 0; node < napgnn_matrix_rows(probabilities); ++node) {
    const float* row = napgnn_matrix_values(probabilities) + node * classes;
    int64_t best = 0;
    for (int64_t c = 1; c < classes; ++c) best = row[c] > row[best] ? c : best;
    printf("%s %.3f\n", napgnn_model_class_name(model, best), row[best]);
  }
}

int main(int argc, char** argv) {
  const int32_t src[] = {0, 1};
  const int32_t dst[] = {1, 2};
  const float years[] = {5, 2};
  const float ages[] = {46, 65, 23};
  const char* const districts[] = {"Old Town", "Hillside", "Old Town"};

  napgnn_model* model = NULL;
  napgnn_graph* graph = NULL;
  napgnn_matrix* probabilities = NULL;
  const int failed = napgnn_model_load(argc > 1 ? argv[1] : "runs/clubs", "cpu", 1, &model) ||
                     napgnn_graph_create(3, 2, src, dst, &graph) ||
                     napgnn_graph_set_numbers(graph, NAPGNN_NODES, "age", ages, 1) ||
                     napgnn_graph_set_categories(graph, NAPGNN_NODES, "district", districts) ||
                     napgnn_graph_set_numbers(graph, NAPGNN_EDGES, "years", years, 1) ||
                     napgnn_predict(model, graph, &probabilities);
  if (failed) {
    fprintf(stderr, "error: %s\n", napgnn_last_error());
  } else {
    print_classes(model, probabilities);
  }
  napgnn_matrix_free(probabilities);
  napgnn_graph_free(graph);
  napgnn_model_free(model);
  return failed;
}
