/* links MODEL: recommends and scores with tests/fixtures/runs/links-v2, on a graph built by hand. It prints a
 * line "user film score" for the best new film of each user. */

#include <math.h>
#include <stdio.h>

#include "napgnn/napgnn.h"

static int failed(const char* what) {
  fprintf(stderr, "%s: %s\n", what, napgnn_last_error());
  return 1;
}

int main(int count, char** arguments) {
  const char* const ids[] = {"1", "2", "1", "2", "3"};
  const char* const types[] = {"user", "user", "film", "film", "film"};
  const char* const relations[] = {"rates", "rates", "rates"};
  const int32_t src[] = {0, 0, 1};
  const int32_t dst[] = {2, 3, 4};
  const float years[] = {NAN, NAN, 1990, 2000, 2010};
  const float stars[] = {5, 3, 4};
  napgnn_model* model = NULL;
  napgnn_graph* graph = NULL;
  napgnn_matrix* best = NULL;
  napgnn_matrix* again = NULL;
  if (count != 2 || napgnn_model_load(arguments[1], NULL, 1, &model) != NAPGNN_OK) return failed("load");
  if (napgnn_model_level(model) != NAPGNN_PAIRS) return failed("level");
  if (napgnn_graph_create(5, 3, src, dst, &graph) != NAPGNN_OK ||
      napgnn_graph_set_ids(graph, ids) != NAPGNN_OK ||
      napgnn_graph_set_categories(graph, NAPGNN_NODES, "node_type", types) != NAPGNN_OK ||
      napgnn_graph_set_numbers(graph, NAPGNN_NODES, "film.year", years, 1) != NAPGNN_OK ||
      napgnn_graph_set_categories(graph, NAPGNN_EDGES, "relation", relations) != NAPGNN_OK ||
      napgnn_graph_set_numbers(graph, NAPGNN_EDGES, "rates.stars", stars, 1) != NAPGNN_OK)
    return failed("graph");
  if (napgnn_predict(model, graph, &best) != NAPGNN_WRONG_CALL) return failed("predict");
  if (napgnn_score_pairs(model, graph, NULL, 1, dst, src, &again) != NAPGNN_WRONG_CALL)
    return failed("a film as the source");
  if (napgnn_top_k(model, graph, NULL, 1, &best) != NAPGNN_OK || napgnn_matrix_rows(best) != 2)
    return failed("top_k");
  if (napgnn_score_pairs(model, graph, "rates", 2, napgnn_matrix_sources(best), napgnn_matrix_targets(best),
                         &again) != NAPGNN_OK)
    return failed("score_pairs");
  for (int row = 0; row < 2; ++row) {
    const float score = napgnn_matrix_values(best)[row];
    if (fabsf(score - napgnn_matrix_values(again)[row]) > 1e-4F) return failed("the two scores");
    printf("%s %s %f\n", ids[napgnn_matrix_sources(best)[row]], ids[napgnn_matrix_targets(best)[row]], score);
  }
  napgnn_matrix_free(again);
  napgnn_matrix_free(best);
  napgnn_graph_free(graph);
  napgnn_model_free(model);
  return 0;
}
