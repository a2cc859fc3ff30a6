/* A program written against napgnn 0.1. Never edit it.
 *
 *   c_client_0_1 MODEL, with the frozen model of version 1
 */

#include <math.h>
#include <napgnn/napgnn.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "expected %s; the last error is: %s\n", what, napgnn_last_error());
  ++failures;
}

int main(int argc, char** argv) {
  const int32_t src[] = {0};
  const int32_t dst[] = {1};
  const float nodes[] = {1, 0, 90, 0, NAN, 100};
  const float edges[] = {1, -1};
  const char* const names[] = {"a", NULL};
  napgnn_model* model = NULL;
  napgnn_graph* graph = NULL;
  napgnn_matrix* result = NULL;
  if (argc != 2) return 2;

  expect(strlen(napgnn_version()) > 0 && NAPGNN_OK == 0 && NAPGNN_ERROR == 1 && NAPGNN_WRONG_CALL == 2,
         "the codes");
  expect(NAPGNN_NODES == 0 && NAPGNN_EDGES == 1 && NAPGNN_GRAPH == 2, "the owners");
  const napgnn_status status = napgnn_model_load("absent.safetensors", NULL, 0, &model);
  expect(status == NAPGNN_ERROR && model == NULL && strstr(napgnn_last_error(), "absent") != NULL,
         "a named file");
  expect(napgnn_model_load(NULL, NULL, 0, &model) == NAPGNN_WRONG_CALL, "a wrong call");
  expect(napgnn_model_load(argv[1], "cpu", 1, &model) == NAPGNN_OK, "a model");
  expect(napgnn_model_level(model) == NAPGNN_NODES && napgnn_model_num_classes(model) == 3,
         "3 classes of nodes");
  expect(napgnn_model_class_name(model, 2) != NULL && napgnn_model_class_name(model, 3) == NULL, "3 names");

  expect(napgnn_graph_create(1, 1, src, dst, &graph) == NAPGNN_ERROR && graph == NULL,
         "an edge out of range");
  expect(napgnn_graph_create(2, 1, src, dst, &graph) == NAPGNN_OK, "a graph");
  expect(napgnn_predict(model, graph, &result) == NAPGNN_ERROR && result == NULL, "a missing column");
  expect(napgnn_graph_set_numbers(graph, NAPGNN_NODES, "x", nodes, 3) == NAPGNN_OK, "numbers of nodes");
  expect(napgnn_graph_set_numbers(graph, NAPGNN_EDGES, "x", edges, 2) == NAPGNN_OK, "numbers of edges");
  expect(napgnn_graph_set_categories(graph, NAPGNN_NODES, "unused", names) == NAPGNN_OK, "categories");
  expect(napgnn_graph_set_weights(graph, edges) == NAPGNN_OK, "weights");

  if (napgnn_predict(model, graph, &result) != NAPGNN_OK) return 1;
  const float* values = napgnn_matrix_values(result);
  expect(napgnn_matrix_rows(result) == 2 && napgnn_matrix_cols(result) == 3, "2 rows of 3");
  expect(fabsf(values[3] + values[4] + values[5] - 1) < 1e-6F, "probabilities");
  expect(strstr(napgnn_matrix_notes(result), "missing") != NULL, "a note of the NaN");
  napgnn_matrix_free(result);
  expect(napgnn_embed(model, graph, NAPGNN_GRAPH, &result) == NAPGNN_OK && napgnn_matrix_rows(result) == 1,
         "1 row");
  napgnn_matrix_free(result);
  napgnn_graph_free(graph);
  napgnn_model_free(model);
  return failures;
}
