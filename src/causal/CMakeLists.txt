add_library(rocreg-causal STATIC
  scope.c code.c candidates.c list.c
  board-file.c survey.c contention.c meter.c plan.c conductor.c disturbance.c explain.c
  results.c curve.c analysis.c summary.c
  files.c coz.c json-read.c json-write.c
)
embed_text(rocreg-causal causal_page_style page.css)
embed_text(rocreg-causal causal_page_script page.js)
target_link_libraries(rocreg-causal PUBLIC rocreg-elf rocreg-report m)
