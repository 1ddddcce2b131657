add_library(rocreg-report STATIC
  mapped.c output.c progress.c table.c text.c
  decoder.c recording.c recording-read.c stream.c
  trace-file.c trace-records.c trace-summary.c
)
target_link_libraries(rocreg-report PUBLIC rocreg-base PkgConfig::GLIB)
