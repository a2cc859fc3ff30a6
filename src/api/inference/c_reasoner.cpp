#include "api/inference/c_api.hpp"
#include "napgnn/reasoner.hpp"

struct napgnn_reasoner {
  napgnn::Reasoner reasoner;
};

struct napgnn_run {
  napgnn::Reasoner::Run run;
};

using napgnn::c_api::copied;
using napgnn::c_api::create;
using napgnn::c_api::guarded;
using napgnn::c_api::required;

napgnn_status napgnn_reasoner_load(const char* path, const char* device, int32_t threads,
                                   napgnn_reasoner** reasoner) {
  return create(reasoner, [&] {
    return napgnn::Reasoner::load(required(path, "path"), {device ? device : "cpu", threads});
  });
}

void napgnn_reasoner_free(napgnn_reasoner* reasoner) { delete reasoner; }

napgnn_status napgnn_run_start(const napgnn_reasoner* reasoner, const char* algorithm,
                               const napgnn_graph* graph, int64_t source, napgnn_run** run) {
  return create(run, [&] {
    return required(reasoner, "reasoner")
        ->reasoner.start(required(graph, "graph")->data, source == -1 ? std::nullopt : std::optional(source),
                         algorithm ? algorithm : "");
  });
}

napgnn_status napgnn_run_start_blank(const napgnn_reasoner* reasoner, const char* algorithm,
                                     int64_t num_nodes, napgnn_run** run) {
  return create(run, [&] {
    return required(reasoner, "reasoner")->reasoner.start_blank(num_nodes, algorithm ? algorithm : "");
  });
}

void napgnn_run_free(napgnn_run* run) { delete run; }

napgnn_status napgnn_run_step(napgnn_run* run) {
  return guarded([&] { required(run, "run")->run.step(); });
}

napgnn_status napgnn_run_finish(napgnn_run* run, int64_t max_steps) {
  return guarded([&] {
    if (max_steps < 0) napgnn::fail_usage("max_steps is ", max_steps, "; expected at least 0");
    required(run, "run")->run.finish(max_steps == 0 ? std::nullopt : std::optional(max_steps));
  });
}

int64_t napgnn_run_steps(const napgnn_run* run) { return run ? run->run.steps() : 0; }

int32_t napgnn_run_settled(const napgnn_run* run) { return run && run->run.settled() ? 1 : 0; }

napgnn_status napgnn_run_get(const napgnn_run* run, const char* probe, napgnn_matrix** result) {
  return create(result, [&] {
    napgnn_matrix column;
    column.matrix.values = required(run, "run")->run.get(required(probe, "probe"));
    column.matrix.rows = std::ssize(column.matrix.values);
    column.matrix.cols = 1;
    for (const std::string& note : run->run.notes()) column.notes += note + "\n";
    return column;
  });
}

napgnn_status napgnn_run_set(napgnn_run* run, const char* probe, const float* values, int64_t count) {
  return guarded([&] {
    if (count < 1) napgnn::fail_usage("count is ", count, "; expected at least 1");
    required(run, "run")->run.set(required(probe, "probe"), copied(values, count, "values"));
  });
}

napgnn_status napgnn_run_verdict(const napgnn_run* run, int32_t* valid, int32_t* correct) {
  return guarded([&] {
    const napgnn::Verdict verdict = required(run, "run")->run.verdict();
    *required(valid, "valid") = verdict.valid ? 1 : 0;
    *required(correct, "correct") = verdict.correct ? 1 : 0;
  });
}
