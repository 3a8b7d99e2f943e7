"""Whether an open microphone is a call, and whether a full screen is a presentation."""

from lull.features.desktop.app_names import is_one_of
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.desktop import DesktopSettings

_NOT_CALLS = (
    *("dictation", "Dragon", "natspeak", "Talon", "Numen", "Speech Note", "dsnote", "Voxtype", "VoiceInk"),
    *("Wispr Flow", "superwhisper", "MacWhisper", "Whispering", "Handy", "Aqua Voice", "VoiceAccess"),
    *("CoreSpeech", "corespeechd", "Siri", "SpeechRecognitionCore", "DictationIM", "MicrosoftWindows.Client.CBS"),
    *("pavucontrol", "pwvucontrol", "VolumeControl", "gnome-control-center", "plasma-pa", "plasmashell"),
    *("immersivecontrolpanel", "Sound-Settings", "EasyEffects", "PulseEffects", "NoiseTorch", "cava"),
)
_PRESENTATION_APPS = (
    *("libreoffice-impress", "soffice", "POWERPNT", "Powerpoint", "Keynote"),
    *("pdfpc", "pympress", "Impressive", "BeamerPresenter"),
)


def is_call(sight: ProbeReading, settings: DesktopSettings) -> bool:
    not_calls = _NOT_CALLS + settings.not_calls
    return any(not any(is_one_of(name, not_calls) for name in names) for names in sight.microphone_users)


def is_presenting(sight: ProbeReading, settings: DesktopSettings) -> bool:
    # Full screen alone is not enough: people write code and watch films in it.
    shows_slides = is_one_of(sight.app or "", _PRESENTATION_APPS + settings.presentation_apps)
    return sight.presenting or (sight.fullscreen and (shows_slides or "Google Slides" in (sight.title or "")))
