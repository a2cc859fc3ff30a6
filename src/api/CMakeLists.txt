# What the public headers declare, for each of the three libraries.
napgnn_layer(api SOURCES c_api.cpp model.cpp nn.cpp reasoner.cpp USES napgnn_model_file napgnn_devices)
target_compile_definitions(napgnn_api PRIVATE NAPGNN_VERSION="${PROJECT_VERSION}")
if(NOT NAPGNN_INFERENCE_ONLY)
  napgnn_layer(api_files SOURCES files.cpp USES napgnn_datasets)
  napgnn_layer(api_train SOURCES train.cpp USES napgnn_api_files napgnn_sweep napgnn_devices napgnn_cpu)
endif()
