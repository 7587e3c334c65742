# shellcheck shell=bash

# The program under test is installed as it is, whatever flags built it.
run_make() {
    MAKEFLAGS='' make -s -C "$ROOT" -o "$BUILD/jobaudit" BUILD="$BUILD" "$@"
}

test_it_runs_where_it_is_installed_and_leaves_nothing_behind() {
    local places=(DESTDIR="$PWD/a stage" PREFIX=/opt/x)
    run_make install "${places[@]}"
    expect_status 0 'a stage/opt/x/bin/jobaudit' run "$ROOT/sample-data/records/accounting.gz"
    expect_text jobaudit-report/users/user31/index.html '-pe shared 8'
    expect_text 'a stage/opt/x/share/man/man5/jobaudit.conf.5' cooldown_days
    expect_text 'a stage/opt/x/share/man/man5/jobaudit.conf.5' min_very_short_runs
    run_make uninstall "${places[@]}"
    expect_equal "$(find 'a stage' ! -type d)" ''
}

test_completion_offers_commands_and_options() {
    # shellcheck source=packaging/completion.bash
    source "$ROOT/packaging/completion.bash"
    COMP_WORDS=(jobaudit rep) COMP_CWORD=1
    _jobaudit jobaudit rep jobaudit
    expect_equal "${COMPREPLY[*]}" 'report replay'
    COMP_WORDS=(jobaudit mail --rev) COMP_CWORD=2
    _jobaudit jobaudit --rev mail
    expect_equal "${COMPREPLY[*]}" --reviewed
}

test_a_tilde_in_the_prefix_is_the_home_folder() {
    HOME=$PWD run_make install 'PREFIX=~/.local'
    expect_status 0 .local/bin/jobaudit --version
}
