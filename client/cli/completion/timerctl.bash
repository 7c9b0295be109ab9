# Completion of timerctl for bash. `timerctl __complete` chooses the words; this quotes them.

# Splits the line before the cursor into `words`, unquoted, evaluating nothing. COMP_WORDS will not
# do: it keeps quotes and breaks at = and :. Readline replaces only $1, the end of the last word;
# `kept` is what comes before that, and `quote` is the quote left open.
_timerctl_split() {
    local line=${COMP_LINE:0:COMP_POINT} word='' started='' character i
    for ((i = 0; i < ${#line}; i++)); do
        character=${line:i:1}
        if [[ $character == \\ && $quote != \' && (! $quote || ${line:i+1:1} == [\\\"\$\`]) ]]; then
            word+=${line:i+1:1} started=yes i=$((i + 1))
        elif [[ $character == "$quote" ]]; then
            quote=''
        elif [[ ! $quote && $character == [\'\"] ]]; then
            quote=$character started=yes
        elif [[ ! $quote && $character == [[:space:]] ]]; then
            [[ $started ]] && words+=("$word")
            word='' started=''
        elif [[ ! $started && ${line:i:2} == \~/ ]]; then
            word=$HOME started=yes
        else
            word+=$character started=yes
        fi
        ((i < ${#line} - ${#1})) && kept=$word
    done
    words+=("$word")
}

# Adds $1 to COMPREPLY, written so that it stays text inside `quote`.
_timerctl_offer() {
    local text=$1 special
    case $quote in
    \') text=${text//\'/\'\\\'\'} ;;
    \")
        for special in \\ \" \$ \`; do
            text=${text//"$special"/\\"$special"}
        done
        text=${text//!/\"\\!\"}
        ;;
    *) [[ $text ]] && printf -v text %q "$text" ;;
    esac
    # Readline takes a quote at either end for the opening or the closing one.
    [[ $quote && $text == "$quote"* ]] && text=$quote$text
    [[ $quote && $text == *"$quote" ]] && text+=$quote
    COMPREPLY+=("$text")
}

_timerctl() {
    local words=() lines=() kept='' quote='' line
    COMPREPLY=()
    _timerctl_split "$2"
    mapfile -t lines < <("${words[0]}" __complete -- "${words[@]:1}" 2>/dev/null)
    case ${lines[0]-} in
    words)
        for line in "${lines[@]:1}"; do
            line=${line%%$'\t'*}
            _timerctl_offer "${line:${#kept}}"
        done
        ;;
    folders) compopt -o dirnames ;;
    "program $((${#words[@]} - 1))")
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "${words[-1]}")
        ;;
    files | program*) compopt -o default ;;
    esac
}

complete -F _timerctl timerctl
