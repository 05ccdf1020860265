"""What the rules read out of a command line. No command here is ever run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from house_lsp import limits
from house_lsp.rules.shell import deeds, publishing
from house_lsp.rules.shell.command_words import plainly_writes, spells
from house_lsp.rules.shell.own_commands import forbidden
from house_lsp.rules.shell.programs import deeds_of
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.rules.shell.script import read_script
from house_lsp.rules.shell.steps import plain_steps
from house_lsp.rules.shell.syntax import parse_steps
from house_lsp.rules.shell.words import Glob

ALL = deeds.EVERYWHERE


def read(line):
    return deeds_of(read_script(line, "/w", "/home/me"))


def written(line):
    return [deed.path for deed in read(line) if isinstance(deed, deeds.WriteFile)]


@pytest.mark.parametrize(
    "line",
    [
        "echo x > a.py",
        "echo x>>a.py",
        "echo x >| ./a.py",
        "make &> a.py",
        "make 2>a.py",
        "make >& a.py",
        ">a.py",
        "> a.py echo x",
        "{ echo x; echo y; } > a.py",
        "echo x > 'a'\".py\"",
        "echo x > a\\.py",
        "echo x > /w/b/../a.py",
        "echo x > ~/../../w/a.py",
        'echo é > "$PWD/a.py"',
        "echo x > $(pwd)/a.py",
        "cat > a.py <<'END'\nrm b.py > c.py\nEND",
        "cat <<END > a.py\nx\nEND",
        "cat <<END | tee a.py\nx\nEND",
        "cat <<END && echo x > a.py\nx\nEND",
        "echo x | sudo -u me tee -a a.py >/dev/null",
        "sed -i s/a/b/ a.py",
        "sed -i '' 's/a/b/' a.py",
        "sed -i.bak -e s/a/b/ -e s/c/d/ a.py",
        "sed -Ei s/a/b/ a.py",
        "sed --in-place=.bak --expression s/a/b/ -- a.py",
        "sed 2>/dev/null -i s/a/b/ a.py",
        "sed -i \\\n  s/a/b/ \\\n  a.py",
        'sed -i "s/a/$(date)/" a.py',
        "/usr/bin/sed s/a/b/ a.py -i",
        "ls\n\\sed -i s/a/b/ a.py",
        "perl -pi -e s/a/b/ a.py",
        "perl -0pi.bak -e 's/a/b/' a.py",
        "perl -i -pe 's/a/b/' a.py",
        "ruby -pi -E x a.py",
        "gsed -if s/a/b/ a.py",
        "awk -i inplace -F , -f prog a.py",
        "echo x | sponge a.py",
        "cd /tmp; cd; cd -P ../../w; echo x > a.py",
        "eval cd src; echo x > ../a.py",
        "F=~/../../w/a.py; echo x > $F",
        "echo b.py | xargs -n 1 tee a.py",
        "(sh -c 'echo x > a.py')",
        "gawk -i inplace '{print}' a.py",
        "truncate -s 0 a.py",
        "dd if=b of=a.py",
        "sort -o a.py b",
        "curl -sSLo a.py localhost",
        "cd src && echo x > ../a.py",
        "cd /tmp; cd /w; echo x > a.py",
        "cd /tmp; cd -; echo x > a.py",
        "pushd src; popd; echo x > a.py",
        "(cd src; ls); echo x > a.py",
        "sh -c 'cd src'; echo x > a.py",
        "F=a.py; sed -i s/a/b/ $F",
        'export F="a"; sed -i s/a/b/ "${F}.py"',
        'for f in a.py; do sed -i s/a/b/ "$f"; done',
        "if true; then echo x > a.py; fi",
        "bash -lc 'echo x > a.py'",
        """sh -c "eval 'echo x > a.py'" """,
        "cd src && bash <<'END'\necho x > ../a.py\nEND",
        "bash <<< 'echo x > a.py'",
        "A=1 env B=2 timeout -k 1 5 nice -n 3 sed -i s/a/b/ a.py",
        'echo "$(sed -i s/a/b/ a.py)"',
        "x=`sed -i s/a/b/ a.py`",
        "# it's a comment\nsed -i s/a/b/ a.py # b.py",
    ],
)
def test_a_write_is_seen_however_it_is_spelled(line):
    assert written(line) == ["/w/a.py"]


@pytest.mark.parametrize(
    "line",
    [
        "cat a.py; grep x < a.py; sed -n 1,5p a.py; sed s/-i/b/ a.py; perl -ne print a.py; perl -Mstrict a.py",
        "echo 'x > a.py' \"rm a.py\" \\> a.py",
        "grep -i x a.py 2>&1 >/dev/null >&2",
        "cat <<'END'\nrm a.py\n$(rm a.py)\nEND",
        "python - <<END\nif 1 > a.py: pass\nEND",
        "[[ b > a.py ]]; echo $((1 > 2))",
        "# rm a.py",
        "command -v rm a.py; rm --help a.py",
        "echo x > $OUT; rm $(cat list); cd $(mktemp -d) && rm a.py",
        "f=a.py; read f; rm $f; g=a.py; unset g; rm $g; cd a*; rm a.py",
        "install -d a b; curl -o - localhost; cp; awk '{print}' a.py; sh script.sh <<< 'rm a.py'",
        "git; git --no-pager; git add; git restore; git restore -p a",
        "git tag -d a; git branch -a; git branch -Dr origin/a",
        "git commit --dry-run; git add -N a; git push -d origin a; gh pr create --dry-run; git --work-tree=/x stash",
        "echo 'unclosed; rm a.py",
        "git status; git log -p; git stash list; git stash show; git branch -d x; git reset HEAD~1; git reset --soft x",
        "git branch -m a b; git restore --staged .; git clean -nfd; git rm --cached a.py",
        "git push --dry-run; git add -n .; git checkout --theirs a.py; gh pr view; git --git-dir=/x reset --hard",
    ],
)
def test_a_near_miss_does_nothing(line):
    assert read(line) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rm -f a -- -b", [deeds.DeleteFiles("/w/a"), deeds.DeleteFiles("/w/-b")]),
        ("rm -rf a.{x,y}", [deeds.DeleteFiles("/w/a.x", True), deeds.DeleteFiles("/w/a.y", True)]),
        ("unlink a; trash b", [deeds.DeleteFiles("/w/a"), deeds.DeleteFiles("/w/b", True)]),
        ("rm -R C:/a", [deeds.DeleteFiles("C:/a", True)]),
        ("sed -i s/a/b/ a", [deeds.WriteFile("/w/a", in_place=True)]),
        ("ln -S x a b d", [deeds.PlaceFiles("/w/a", "/w/d"), deeds.PlaceFiles("/w/b", "/w/d")]),
        ("install -D a b", [deeds.PlaceFiles("/w/a", "/w/b")]),
        ("git mv a b d", [deeds.PlaceFiles("/w/a", "/w/d", moves=True), deeds.PlaceFiles("/w/b", "/w/d", moves=True)]),
        ("git restore -s x a", [deeds.RestoreFiles("/w", ["a"], "x")]),
        ("git restore --staged --worktree a", [deeds.RestoreFiles("/w", ["a"], "HEAD")]),
        ("git branch -df a", [deeds.DropCommits("/w", "a")]),
        ("git clean -fX", [deeds.CleanFiles("/w", [], ["-X"])]),
        ("git stash apply", [deeds.ApplyStash("/w")]),
        ("git stash save -S mine", [deeds.GatherChanges("/w", "stash", ALL, "staged")]),
        ("git stage -u", [deeds.GatherChanges("/w", "stage", ALL, "tracked")]),
        ("git commit -Sa -uall", [deeds.GatherChanges("/w", "commit", ALL, "staged")]),
        ("git -C src rm -r a", [deeds.DeleteFiles("/w/src/a", True)]),
        ("cp -n a b", [deeds.PlaceFiles("/w/a", "/w/b", replaces=False)]),
        ("cp -r -t d a/.", [deeds.PlaceFiles("/w/a/.", "/w/d")]),
        ("mv $tmp b", [deeds.PlaceFiles("", "/w/b", moves=True)]),
        ("mv a $tmp", [deeds.PlaceFiles("/w/a", "", moves=True)]),
        ("git mv a b", [deeds.PlaceFiles("/w/a", "/w/b", moves=True)]),
        ("git checkout -- .", [deeds.RestoreFiles("/w", ["."])]),
        ("git -c a=b --no-pager checkout main -- a", [deeds.RestoreFiles("/w", ["a"], "main")]),
        ("git checkout -f a", [deeds.CheckOut("/w", ["a"], is_forced=True)]),
        ("git switch --discard-changes a", [deeds.RestoreFiles("/w", ALL, "HEAD"), deeds.SwitchBranch("/w", "a")]),
        ("git checkout -b a main", [deeds.CreateBranch("/w", "a", "main"), deeds.SwitchBranch("/w", "a")]),
        ("git restore a", [deeds.RestoreFiles("/w", ["a"])]),
        ("git restore -SW a", [deeds.RestoreFiles("/w", ["a"], "HEAD")]),
        ("git restore --source=x a", [deeds.RestoreFiles("/w", ["a"], "x")]),
        ("git reset --hard x", [deeds.RestoreFiles("/w", ALL, "HEAD"), deeds.DropCommits("/w", "", "x")]),
        ("git clean -xdf -e k a", [deeds.CleanFiles("/w", ["a"], ["-d", "-x", "--exclude=k"])]),
        ("git branch -D a", [deeds.DropCommits("/w", "a")]),
        ("git stash drop", [deeds.DropStash("/w", "stash@{0}")]),
        ("git stash drop stash@{2}", [deeds.DropStash("/w", "stash@{2}")]),
        ("git stash clear", [deeds.DropStash("/w", "")]),
        ("git stash pop", [deeds.ApplyStash("/w")]),
        ("git stash", [deeds.GatherChanges("/w", "stash", ALL, "tracked")]),
        ("git stash push -um 'a b' -- c", [deeds.GatherChanges("/w", "stash", ["c"], "all")]),
        ("git add -A", [deeds.GatherChanges("/w", "stage", ALL, "all")]),
        ("git add -u src", [deeds.GatherChanges("/w", "stage", ["src"], "tracked")]),
        ("git commit -am 'rm a'", [deeds.GatherChanges("/w", "commit", ALL, "tracked")]),
        ('git commit -m "$(cat <<E\nit\'s -a\nE\n)"', [deeds.GatherChanges("/w", "commit", ALL, "staged")]),
        (
            "git push -u origin x; gh pr create",
            [deeds.Publish("/w"), deeds.KeepCommits("/w", "x"), deeds.Publish("/w")],
        ),
    ],
)
def test_the_deeds_of_file_programs_and_of_git(line, expected):
    assert read(line) == expected


def test_only_a_wildcard_outside_quotes_makes_a_glob():
    paths = [deed.path for deed in read("""rm *.py '*.js' "a"?; for f in *.c; do rm "$f"; done""")]
    assert [path for path in paths if isinstance(path, Glob)] == ["/w/*.py", "/w/a?", "/w/*.c"]


@pytest.mark.parametrize(
    ("line", "detaches"),
    [("make &", True), ("(make &)", True), ("setsid make", True), ("a && b 2>&1", False), ("echo '&' tmux", False)],
)
def test_a_command_may_outlive_its_line(line, detaches):
    assert read_script(line).detaches == detaches


def test_a_line_past_the_limit_is_not_parsed():
    padding = " " * (limits.COMMAND_CHARACTERS - len("rm a"))
    assert [len(read(f"rm a{padding}{more}")) for more in ("", " ")] == [1, 0]


@pytest.mark.parametrize("piece", [")", "a=(", "<", "a $b|"])
def test_the_parser_gives_up_on_what_would_take_it_quadratic_time(piece):
    assert parse_steps(piece * (50_000 // len(piece))) is None


def test_loops_and_variables_multiply_a_line_only_so_far():
    loops = "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "ls" + "; done" * 12
    assert not read_script(loops).is_whole
    assert read("a=x;" + "a=$a$a;" * 60 + "rm $a") == []


@pytest.mark.parametrize(
    "line", ['grep -rn \'a|b\' "c\\"$d" e\\ f 2>&1 | head -3 && ls # x', "cd a; git log -1 2>/dev/null || true\nls a#b"]
)
def test_a_plain_line_is_read_without_the_parser_as_it_would_be_with_it(line):
    plain, parsed = ([getattr(step, "words", step) for step in steps(line)] for steps in (plain_steps, parse_steps))
    assert plain == parsed


PIECES = """rm sed -i git checkout stash cd for in do done if then fi case esac sh -c eval xargs sudo timeout house
    cp -t a.py -- - . * ? [ ] [[ ]] { } {1..3} , ( ) $( $(( ${ $a $ ` ' " $' \\ # ~ = a=
    < << <<- <<< <( > >> >& & && | || ; ;; END é \U000e0100 \ud800 \0"""
LINES = st.lists(st.sampled_from([*PIECES.split(), *"   \n\n\t\r"]) | st.text(max_size=3), max_size=40)


@settings(max_examples=300, deadline=None)
@given(LINES, st.sampled_from(["", " "]))
def test_no_line_makes_the_rules_fail(pieces, between):
    line = between.join(pieces)
    found = read(line)
    assert not (found and only_reads(line))
    assert forbidden(line) == "" or "house" in line.lower()
    assert not plainly_writes(line, "never.txt")
    assert not spells(line, "never.txt") or any(sign in line for sign in "*?[")
    assert publishing.pushes(line) or not publishing.revisions_pushed_to(line, "main", "main")
    assert publishing.asks_a_forge_to_merge(line) or not publishing.asks_to_merge_later(line)
