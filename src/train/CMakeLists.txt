find_package(nlohmann_json 3.11 REQUIRED)

napgnn_layer(train
  SOURCES config_file.cpp exchange.cpp fine_tuning.cpp loop.cpp metrics.cpp network_options.cpp options.cpp results.cpp
          run_folder.cpp tasks.cpp training_run.cpp
          graph_batches.cpp graph_defaults.cpp graph_scorer.cpp graph_task.cpp model_data.cpp neighbor_sampler.cpp
          parts.cpp predictions.cpp
          reasoning_data.cpp reasoning_predictions.cpp reasoning_score.cpp reasoning_task.cpp
          sequence_task.cpp
  USES napgnn_model_file napgnn_datasets
  HIDES nlohmann_json::nlohmann_json)
