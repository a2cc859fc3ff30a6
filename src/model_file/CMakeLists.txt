napgnn_layer(model_file USES napgnn_nn HIDES nlohmann_json::nlohmann_json)
