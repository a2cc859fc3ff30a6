/* The C interface: inference with a graph model or a reasoner. docs/c.md describes it. */

#ifndef NAPGNN_NAPGNN_H
#define NAPGNN_NAPGNN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */
typedef struct napgnn_model napgnn_model;       /* Any number of threads may use one at once. */
typedef struct napgnn_graph napgnn_graph;       /* Likewise, once it is built. */
typedef struct napgnn_matrix napgnn_matrix;     /* Row-major float32. */
typedef struct napgnn_reasoner napgnn_reasoner; /* Any number of threads may use one at once. */
typedef struct napgnn_run napgnn_run; /* For one thread at a time. It may outlive its reasoner and graph. */
typedef int32_t napgnn_status;
/* NOLINTEND(modernize-use-using) */

enum {
  NAPGNN_OK = 0,
  NAPGNN_ERROR = 1,     /* A bad file, data that does not fit the model, or too little memory. */
  NAPGNN_WRONG_CALL = 2 /* A null pointer, an unknown name, or a number out of range. */
};

/* What a column, or a row of a result, belongs to. */
enum { NAPGNN_NODES = 0, NAPGNN_EDGES = 1, NAPGNN_GRAPH = 2, NAPGNN_PAIRS = 3 };

/* Such as "0.1.0". */
const char* napgnn_version(void);

/* The cause of the calling thread's last failure, in UTF-8. Valid until its next one. */
const char* napgnn_last_error(void);

/* A function that fails sets its result to NULL. Each ..._free() takes NULL too. */

/* `device` is cpu, cuda, cuda:N or auto, and NULL means cpu. 0 threads means all cores. */
napgnn_status napgnn_model_load(const char* path, const char* device, int32_t threads, napgnn_model** model);
void napgnn_model_free(napgnn_model* model);

/* One of those four: what the model predicts for. -1 for NULL. */
int32_t napgnn_model_level(const napgnn_model* model);
/* 0 unless the model predicts one class of many. */
int64_t napgnn_model_num_classes(const napgnn_model* model);
/* NULL if there is no such class. Valid as long as the model. */
const char* napgnn_model_class_name(const napgnn_model* model, int64_t index);

/* Edge e runs from node src[e] to node dst[e], counted from 0. These functions copy their arrays. */
napgnn_status napgnn_graph_create(int64_t num_nodes, int64_t num_edges, const int32_t* src,
                                  const int32_t* dst, napgnn_graph** graph);
void napgnn_graph_free(napgnn_graph* graph);

/* Each sets the column `name` of NAPGNN_NODES or NAPGNN_EDGES: `width` numbers for each, or a category. NaN,
 * NULL and "" are missing values. */
napgnn_status napgnn_graph_set_numbers(napgnn_graph* graph, int32_t owner, const char* name,
                                       const float* values, int64_t width);
napgnn_status napgnn_graph_set_categories(napgnn_graph* graph, int32_t owner, const char* name,
                                          const char* const* values);
/* One for each node. A model with learned rows finds them by these, which are otherwise 0, 1, 2 ... */
napgnn_status napgnn_graph_set_ids(napgnn_graph* graph, const char* const* ids);
/* One for each edge. */
napgnn_status napgnn_graph_set_weights(napgnn_graph* graph, const float* weights);

/* A row for each node or edge, or one for the graph: probabilities, or numbers in the label's units. */
napgnn_status napgnn_predict(const napgnn_model* model, const napgnn_graph* graph, napgnn_matrix** result);
/* For a model of links: the score of a link from src[i] to dst[i], or each source's k best new links.
 * `relation` may be NULL if the model predicts only one. */
napgnn_status napgnn_score_pairs(const napgnn_model* model, const napgnn_graph* graph, const char* relation,
                                 int64_t num_pairs, const int32_t* src, const int32_t* dst,
                                 napgnn_matrix** result);
napgnn_status napgnn_top_k(const napgnn_model* model, const napgnn_graph* graph, const char* relation,
                           int64_t k, napgnn_matrix** result);
/* `level` is NAPGNN_NODES or NAPGNN_GRAPH. */
napgnn_status napgnn_embed(const napgnn_model* model, const napgnn_graph* graph, int32_t level,
                           napgnn_matrix** result);

int64_t napgnn_matrix_rows(const napgnn_matrix* matrix);
int64_t napgnn_matrix_cols(const napgnn_matrix* matrix);
/* Valid as long as the matrix. */
const float* napgnn_matrix_values(const napgnn_matrix* matrix);
/* The predicted class of each row, or NULL if the matrix holds no classes. With a rare class it follows the
 * model's threshold, and need not be the likeliest. Valid as long as the matrix. */
const int32_t* napgnn_matrix_classes(const napgnn_matrix* matrix);
/* The nodes at the ends of each row's edge or pair, or NULL for other rows. Valid as long as the matrix. */
const int32_t* napgnn_matrix_sources(const napgnn_matrix* matrix);
const int32_t* napgnn_matrix_targets(const napgnn_matrix* matrix);
/* Lines about values in the graph that the model cannot be trusted with, or "". */
const char* napgnn_matrix_notes(const napgnn_matrix* matrix);
void napgnn_matrix_free(napgnn_matrix* matrix);

/* A learned algorithm. The arguments are as for napgnn_model_load(). */
napgnn_status napgnn_reasoner_load(const char* path, const char* device, int32_t threads,
                                   napgnn_reasoner** reasoner);
void napgnn_reasoner_free(napgnn_reasoner* reasoner);

/* `algorithm` may be NULL if the reasoner knows one. `source` is -1 for an algorithm that has none. */
napgnn_status napgnn_run_start(const napgnn_reasoner* reasoner, const char* algorithm,
                               const napgnn_graph* graph, int64_t source, napgnn_run** run);
/* In dense mode, with no graph: the caller sets the inputs. */
napgnn_status napgnn_run_start_blank(const napgnn_reasoner* reasoner, const char* algorithm,
                                     int64_t num_nodes, napgnn_run** run);
void napgnn_run_free(napgnn_run* run);

napgnn_status napgnn_run_step(napgnn_run* run);
/* Steps until it has settled, or has taken `max_steps` in all. 0 means as many as `napgnn predict` allows. */
napgnn_status napgnn_run_finish(napgnn_run* run, int64_t max_steps);
int64_t napgnn_run_steps(const napgnn_run* run);
int32_t napgnn_run_settled(const napgnn_run* run);

/* An input, a hint or an output, as one column. Its notes say what was done to the graph. */
napgnn_status napgnn_run_get(const napgnn_run* run, const char* probe, napgnn_matrix** result);
napgnn_status napgnn_run_set(napgnn_run* run, const char* probe, const float* values, int64_t count);
/* For an algorithm of the benchmarks on a graph: 1 or 0, for whether the answer is valid as a whole, and
 * whether it is also as good as the true one. */
napgnn_status napgnn_run_verdict(const napgnn_run* run, int32_t* valid, int32_t* correct);

#ifdef __cplusplus
}
#endif

#endif
