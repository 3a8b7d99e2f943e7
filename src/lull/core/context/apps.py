"""Which apps are IDEs, terminals and meeting apps. Titles are used only to recognise a call in a browser."""

import re
from functools import lru_cache

_NOISE = re.compile(r"\.(exe|app|desktop)$|\((preview|x64|x86)\)")
_EDITION = re.compile(
    r"(insiders?|preview|nightly|beta|dev|eap|oss|ce|community|ultimate|professional|edition|urlhandler)+$"
)

_WORK_APPS = frozenset(
    """
    code vscode visualstudiocode codium vscodium cursor windsurf zed zededitor kiro positron visualstudio
    microsoftvisualstudio devenv xcode idea intellij intellijidea pycharm webstorm phpstorm goland clion rider
    rubymine rustrover datagrip dataspell androidstudio studio eclipse netbeans apachenetbeans qtcreator kdevelop
    codeblocks geany spyder rstudio matlab sublimetext subl nova bbedit textmate emacs vim gvim macvim nvim neovim
    neovide helix terminal iterm windowsterminal wt cmd commandprompt powershell windowspowershell pwsh
    mintty putty conemu mobaxterm gnometerminal gnometerminalserver kgx ptyxis konsole yakuake xterm uxterm urxvt
    rxvt st stcolor foot footclient alacritty kitty wezterm weztermgui ghostty warp tilix terminator guake tabby
    hyper xfceterminal mateterminal lxterminal qterminal cosmicterm terminology xterminalemulator conhost openconsole
    termius atom gnuemacs fleet deepinterminal sakura tilda roxterm lilyterm termit termite eterm aterm mlterm
    coolretroterm blackbox contour rio waveterm extraterm electerm cmder securecrt xshell teraterm ttermpro gitbash
    pantheonterminal ddterm kate kwrite notepadplusplus notepadqq gedit gnometexteditor xed pluma mousepad featherpad
    deepineditor scite jedit bluefish kakoune lapce litexl pulsar brackets cudatext coteditor ultraedit uedit editplus
    emeditor thonny idle bluej arduinoide lazarus monodevelop anjuta gnomebuilder codelite devcpp komodo trae
    antigravity texstudio texmaker kile powershellise
    """.split()  # noqa: SIM905
)
_WORK_BUNDLES = re.compile(
    r"(com\.)?jetbrains[.-](?!toolbox)|com\.sublimetext\.|dev\.warp\.|dev\.zed\.|org\.gnome\.(console|builder|texteditor)$"
    r"|org\.eclipse\.|com\.todesktop\.230313mzl4w4u92$"  # The last is Cursor.
)
_MEETING_APPS = frozenset(
    """
    zoom zoomus zoomworkplace zoommeetings teams msteams microsoftteams teamsforlinux webex ciscocollabhost
    ciscowebexmeetings webexmeetingsapp facetime skype skypeforlinux jitsimeet googlemeet gotomeeting whereby tuple
    """.split()  # noqa: SIM905
)
_BROWSER = re.compile(r"chrom|firefox|safari|edge|brave|opera|vivaldi|browser|librewolf|navigator|\b(arc|zen)\b", re.I)
_CALL_PAGE = re.compile(r"\b(meet|zoom|teams|webex|jitsi|whereby|huddle|hangouts?|gather|bigbluebutton)\b", re.I)


@lru_cache(maxsize=512)
def is_work_app(app: str, more: tuple[str, ...] = ()) -> bool:
    return _is_among(app, _WORK_APPS, more) or _WORK_BUNDLES.match(app.strip().lower()) is not None


def is_meeting_app(app: str, more: tuple[str, ...] = ()) -> bool:
    return _is_among(app, _MEETING_APPS, more) or app.lower().startswith("us.zoom.")


def is_browser(app: str) -> bool:
    return _BROWSER.search(app) is not None


def shows_meeting(app: str, title: str, more: tuple[str, ...] = ()) -> bool:
    """A meeting app, or a browser on a call's page."""
    return is_meeting_app(app, more) or (is_browser(app) and _CALL_PAGE.search(title) is not None)


def is_same_app(one: str, other: str) -> bool:
    return bare_name(one) == bare_name(other)


def bare_name(app: str) -> str:
    """As a person would type it: `code` for `Code.exe`."""
    return app.strip().casefold().removesuffix(".exe")


def _is_among(app: str, known: frozenset[str], more: tuple[str, ...]) -> bool:
    name = _plain(app)
    return bool(name) and (name in known or name in map(_plain, more))


def _plain(app: str) -> str:
    """`Code - Insiders`, `Code.exe` and `com.microsoft.VSCode` as `code`, `code` and `vscode`."""
    name = _NOISE.sub("", app.strip().lower()[:200]).replace("++", "plusplus")
    if re.match(r"(com|org|net|io|dev|co)\.\w", name):
        name = name.rpartition(".")[2]
    return _EDITION.sub("", re.sub(r"[\W\d_]", "", name))
