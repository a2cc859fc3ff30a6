# What the public headers declare: a folder for each of the three libraries.
napgnn_layer(api FOLDER inference USES napgnn_models napgnn_devices)
target_compile_definitions(napgnn_api PRIVATE NAPGNN_VERSION="${PROJECT_VERSION}")
if(NOT NAPGNN_INFERENCE_ONLY)
  napgnn_layer(api_datasets FOLDER datasets USES napgnn_load)
  napgnn_layer(api_commands FOLDER commands USES napgnn_sweep napgnn_devices napgnn_cpu HIDES fmt::fmt)
endif()
