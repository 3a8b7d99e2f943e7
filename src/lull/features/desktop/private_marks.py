"""The words with which Firefox marks a private window's title, in each of its languages.

They are those of `browser-main-private-window-title` and `browser-main-private-suffix-for-content` in the language
packs of Firefox 153, less the browser's name. A language that is not listed uses a listed one's words.
"""

# fmt: off
FIREFOX_MARKS = (
    "التصفح الخاص",  # ar
    "məxfi səyahət",  # az
    "прыватнае агляданне",  # be
    "поверително сърфиране",  # bg
    "ব্যক্তিগত ব্রাউজিং",  # bn
    "merdeiñ prevez",  # br
    "privatno pregledanje", "privatno pretraživanje",  # bs
    "navegació privada",  # ca
    "ichinan okem pa k'amaya'l",  # cak
    "anonymní prohlížení",  # cs
    "pori preifat",  # cy
    "privat browsing",  # da
    "privater modus",  # de
    "priwatny modus",  # dsb
    "ιδιωτική περιήγηση",  # el
    "private browsing",  # en
    "privata retumo",  # eo
    "navegación privada",  # es
    "privaatne veebilehitsemine",  # et
    "nabigatze pribatua",  # eu
    "مرور ناشناس",  # fa
    "yksityinen selaus",  # fi
    "navigation privée",  # fr
    "navigazion privade",  # fur
    "priveenavigaasje",  # fy
    "brabhsadh prìobhaideach",  # gd
    "kundaha ñemi",  # gn
    "גלישה פרטית",  # he
    "privatno pregledavanje",  # hr
    "privát böngészés",  # hu
    "գաղտնի դիտարկում",  # hy
    "navigation private",  # ia
    "meramban privat", "penjelajahan pribadi",  # id
    "huliðsvafur",  # is
    "navigazione anonima",  # it
    "プライベートブラウジング",  # ja
    "პირადი თვალიერება",  # ka
    "tunigin tusligt",  # kab
    "жекелік шолу",  # kk
    "사생활 보호 모드",  # ko
    "navegaçion privâ",  # lij
    "privātā pārlūkošana",  # lv
    "pelayaran peribadi",  # ms
    "privat nettlesing",  # nb
    "privénavigatie",  # nl
    "navegacion privada",  # oc
    "ਪ੍ਰਾਈਵੇਟ ਬਰਾਊਜ਼ਿੰਗ",  # pa
    "tryb prywatny",  # pl
    "navegação privativa", "navegação privada",  # pt
    "modus privat",  # rm
    "navigare privată",  # ro
    "приватный просмотр",  # ru
    "ᱯᱨᱟᱭᱣᱮᱴ ᱵᱽᱨᱟᱣᱩᱡᱤᱝ",  # sat
    "navigatzione privada",  # sc
    "súkromné prehliadanie",  # sk
    "نجی براؤزنگ",  # skr
    "zasebno brskanje",  # sl
    "shfletim privat",  # sq
    "приватно прегледање",  # sr
    "privat surfning",  # sv
    "అంతరంగిక విహరణ", "ఆంతరంగిక విహారణ",  # te
    "тамошобинии махфӣ", "тамошобинии хусусӣ", "тамошобинии хусусии",  # tg
    "การเรียกดูแบบส่วนตัว", "การท่องเว็บแบบส่วนตัว",  # th
    "gizli gezinti",  # tr
    "приватний перегляд",  # uk
    "duyệt web riêng tư",  # vi
    "隐私浏览",  # zh-CN
    "隱私瀏覽模式",  # zh-TW
)
# fmt: on
