add_library(rocreg-doctor OBJECT
  amd-registry.c examine-command.c examine-files.c examine-pid.c examine-process.c exec-watch.c
  library.c loader.c patient.c phrase.c spelling.c visit.c
  attachability.c diagnosis.c host.c runtimes.c tools.c
  check-journal.c check-sdk.c check-settings.c check-shims.c check-tool-fates.c check-tool-files.c
  print-json.c print-text.c
)
target_link_libraries(rocreg-doctor PUBLIC rocreg-attach rocreg-elf rocreg-report)
