add_library(rocreg-report STATIC
  background.c lines.c mapped.c output.c progress.c table.c text.c
  decoder.c recording.c recording-read.c stream.c
  json-scan.c json-write.c trace-file.c trace-json.c trace-merge.c trace-records.c trace-summary.c
  page.c flame.c folded.c frame-names.c watcher.c watched-thread.c
  profile.c profile-file.c profile-records.c profile-summary.c
)
embed_text(rocreg-report page_css page.css)
embed_text(rocreg-report page_js page.js)
embed_text(rocreg-report flame_css flame.css)
embed_text(rocreg-report flame_js flame.js)
target_link_libraries(rocreg-report PUBLIC rocreg-base rocreg-elf rocreg-proc rocreg-unwind PkgConfig::GLIB)
