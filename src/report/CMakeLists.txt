add_library(rocreg-report STATIC
  mapped.c output.c progress.c table.c text.c
  decoder.c recording.c recording-read.c stream.c
  json-scan.c trace-file.c trace-json.c trace-merge.c trace-records.c trace-summary.c
)
target_link_libraries(rocreg-report PUBLIC rocreg-base PkgConfig::GLIB)
