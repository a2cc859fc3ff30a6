napgnn_test(train
  SOURCES fine_tuning_test.cpp links_test.cpp metrics_test.cpp model_file_test.cpp options_test.cpp samples.cpp sampling_test.cpp
          training_test.cpp
  USES napgnn_tasks napgnn_cpu napgnn_suite)
