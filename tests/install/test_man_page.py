"""The man page says what --help says."""
import re

from harness import MAN_PAGE, offtrace, run

OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def rendered():
    return run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", "-rHY=0", MAN_PAGE)


def sections():
    """Each command's part of the page."""
    commands = re.search(r"^COMMANDS\n(.*?)^\S", rendered().stdout, re.M | re.S)[1]
    parts = re.split(r"^   offtrace (\w+)", commands, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))


def options_at(indent, text):
    headings = re.findall(rf"^ {{{indent}}}(-\S+(?: --\S+)?)", text, re.M)
    return set(re.findall(OPTION, " ".join(headings))) - {"-h", "--help"}


def test_it_renders_without_warnings():
    assert rendered().stderr == ""


def test_it_lists_the_commands_of_help():
    listing = re.search(r"Commands:\n(.*?)\n\n", offtrace("--help").stdout, re.S)[1]
    assert list(sections()) == [line.split()[0] for line in listing.splitlines()]


def test_each_command_has_the_operands_and_options_of_its_help():
    for command, section in sections().items():
        text = offtrace(command, "--help").stdout
        operands = re.search(rf"offtrace {command} \[OPTION[^]]*\] (.*)", text)[1]
        assert section.splitlines()[0].endswith(operands), command
        assert options_at(7, section) == options_at(2, text), command
        assert f"offtrace {command} " in text.partition("Examples:")[2], command
