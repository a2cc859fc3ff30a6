napgnn_layer(models
  USES napgnn_model_file napgnn_reasoning napgnn_cpu napgnn_graph napgnn_clrs
  HIDES nlohmann_json::nlohmann_json)
# Every input number passes through its loops, which -O2 does not vectorise.
set_source_files_properties(graph/encoded_rows.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
