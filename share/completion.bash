# Bash completion for rocreg. Commands and options come from its --help, so they are never stale.

_rocreg() {
	local current=$2 previous=$3 words i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		# The rest is another command's line.
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif ((COMP_CWORD == i + 1)); then
			mapfile -t COMPREPLY < <(compgen -c -- "$current")
		fi
		return
	done

	if ((COMP_CWORD == 1)); then
		words="--help --version $("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
	elif [[ $previous == -p || $previous == --pid ]]; then
		words=$(cd /proc && echo [0-9]*)
	elif [[ $current == -* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
			sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _rocreg rocreg
