find_package(nlohmann_json 3.11 REQUIRED)

napgnn_layer(model_file
  SOURCES encoded_graphs.cpp encoded_rows.cpp encoding.cpp graph_model.cpp graph_sample.cpp inference.cpp
          neighborhoods.cpp reasoner_file.cpp sequence_model.cpp tensor_file.cpp weights.cpp
  USES napgnn_cpu napgnn_reasoning napgnn_data napgnn_clrs
  HIDES nlohmann_json::nlohmann_json)
# Every input number passes through its loops, which -O2 does not vectorise.
set_source_files_properties(encoded_rows.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
