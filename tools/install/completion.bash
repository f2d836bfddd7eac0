# Bash completion for starbte. It reads the commands and options from the program's own help.
# shellcheck shell=bash

# _starbte_offer COMPGEN_ARGUMENT...: adds those candidates that start with the caller's `word`.
_starbte_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# _starbte_offer_paths PLACEHOLDER: those that suit a name in the help, such as DIR or CASE.yaml.
_starbte_offer_paths() {
    compopt -o filenames 2>/dev/null
    case $1 in
    *DIR) _starbte_offer -d ;;
    *.yaml) _starbte_offer -o plusdirs -f -X '!*.y*ml' ;;
    SOURCE | FILE | MESH | *.msh | *.csv | *.png) _starbte_offer -f ;;
    esac
}

_starbte() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help value
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _starbte_offer -W "$("$program" --help | awk '/^  starbte / { print $2 }') --help --version"
        return
    fi
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return

    # What follows the previous word in the help, if that is an option with a value.
    value=$(awk -v option="$previous" '{ short = $1; sub(/^  (-.,|   ) /, "") }
        ($1 == option || short == option ",") && sub(/^--[^ ]+ /, "") && /^[^ ]/' <<<"$help")
    if [[ $value == KIND* ]]; then # "KIND a, b (gloss) or c; default: a"
        _starbte_offer -W "$(sed -E 's/^KIND|;.*|\([^)]*\)|,| or / /g' <<<"$value")"
    elif [[ -n $value ]]; then
        _starbte_offer_paths "${value%% *}"
    elif [[ $word == -* ]]; then
        _starbte_offer -W "$(sed -nE 's/^  (-.,|   ) (--[^ ]+).*/\2/p' <<<"$help")"
    else
        _starbte_offer_paths "$(awk '/^Usage: / { print $5 }' <<<"$help")"
    fi
}

complete -F _starbte starbte
