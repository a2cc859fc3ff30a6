napgnn_layer(tasks USES napgnn_train napgnn_load HIDES nlohmann_json::nlohmann_json)
