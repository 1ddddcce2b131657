# cmake -DPROGRAM=FILE [-DSUBCOMMAND=NAME] -DVERSION=X -DPAGE=FILE -P help-to-man.cmake
# Writes a man page from --help, so that the two cannot disagree.

execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${PROGRAM} ${SUBCOMMAND} --help
  OUTPUT_VARIABLE text RESULT_VARIABLE failure)
if(failure OR NOT text MATCHES "^Usage:\n  ([^\n]*)\n\n([^\n]*)\n\n(.*)$")
  message(FATAL_ERROR "${PROGRAM} ${SUBCOMMAND} --help is not laid out as expected")
endif()
set(usage "${CMAKE_MATCH_1}")
set(summary "${CMAKE_MATCH_2}")
set(body "\n${CMAKE_MATCH_3}")
get_filename_component(name ${PAGE} NAME_WE)
string(TOUPPER ${name} title)

# GLib's ellipsis, which older versions show as ? in the C locale.
string(REGEX REPLACE "\\[OPTION(\\?|…)]" "[OPTION...]" usage "${usage}")
string(REPLACE "\\" "\\e" body "${body}")
string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" body "${body}")
string(REGEX REPLACE "\nHelp Options:\n(  [^\n]*\n)*" "" body "${body}")
string(REGEX REPLACE "\nExamples:\n(.*)$" "\n.SH EXAMPLES\n.nf\n\\1.fi\n" body "${body}")
string(REGEX REPLACE "\n(Application Options|Options):\n" "\n.SH OPTIONS\n" body "${body}")
string(REPLACE "\nCommands:\n" "\n.SH COMMANDS\n" body "${body}")
string(REGEX REPLACE "\n[A-Z][a-z ]*( [Oo]ptions)?:\n  -" "\n  -" body "${body}")
string(REGEX REPLACE "\n  (-[^ \n]*( -[^ \n]*)?)  +" "\n.TP\n.B \\1\n" body "${body}")
if(body MATCHES "COMMANDS")
  string(REGEX REPLACE "\n  ([a-z]+)  +" "\n.TP\n.BR ${name}-\\1 (1)\n" body "${body}")
endif()
# GLib prints the description after the options.
string(REGEX REPLACE "^(.*[^\n])\n\n+([A-Z].*)(\n.SH EXAMPLES)" "\n.SH DESCRIPTION\n\\2\\1\\3" body "${body}")
string(REGEX REPLACE "\n\n+\\." "\n." body "${body}")
string(REGEX REPLACE "\n\n+" "\n.PP\n" body "${body}")

set(page ".TH ${title} 1 \"\" \"rocreg ${VERSION}\"\n.SH NAME\n${name} - ${summary}\n")
string(APPEND page ".SH SYNOPSIS\n${usage}${body}")
string(APPEND page ".SH SEE ALSO\n")
if(NOT name STREQUAL rocreg)
  string(APPEND page ".BR rocreg (1),\n")
endif()
string(APPEND page ".BR rocprofiler-register (7)\n")
string(REPLACE "-" "\\-" page "${page}")
file(WRITE ${PAGE} "${page}")
