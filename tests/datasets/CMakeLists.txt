napgnn_test(datasets SHARED_DATA
  SOURCES commands_test.cpp conventions_test.cpp dump.cpp encodings_test.cpp
          endpoints_test.cpp formats_test.cpp io_test.cpp
          large_test.cpp outcomes.cpp outputs_test.cpp own_data_test.cpp prepare_test.cpp round_trip_test.cpp
          text_formats_test.cpp
  USES napgnn_load
)
