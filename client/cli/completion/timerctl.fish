# Completion of timerctl for fish. `timerctl __complete` chooses the words.

function __timerctl_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor |
        string replace --regex -- '^~/' "$HOME/")
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l partial (string unescape -- "$typed")
    set -l lines ($words[1] __complete -- $words[2..] "$partial" 2>/dev/null)
    switch "$lines[1]"
        case words
            string join -- \n $lines[2..]
        case files
            # An unknown command gets fish's own completion of paths, after "--flag=" too.
            complete --do-complete "__timerctl_path $typed"
        case folders
            complete --do-complete "__timerctl_path $typed" | string match --entire --regex '/(?:\t|$)'
        case 'program *'
            set -e words[1..(string split ' ' $lines[1])[2]]
            complete --do-complete (string join -- ' ' (string escape -- $words) "$typed")
    end
end

complete --command timerctl --no-files --arguments '(__timerctl_complete)'
