//! The forms that an instruction takes in other widely used languages. Every function takes lower-case text.
//!
//! Phrases are separated by `|`. They match whole words, except that `*` stands for any ending, `^` ties one to the
//! start of a clause, and scripts without spaces match anywhere.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::LazyLock;

use crate::text::is_in;

use aho_corasick::AhoCorasick;

struct Language {
    /// Prohibitions and preferences.
    rules: &'static str,
    /// Phrases that make a rule, and say that it stands.
    explicit: &'static str,
    /// Phrases that tie a rule to the moment.
    momentary: &'static str,
}

const LANGUAGES: &[Language] = &[
    // Spanish
    Language {
        rules: "no uses|no utilices|no toques|no hagas|no cambies|no modifiques|no borres|no elimines|no agregues|no añadas|no subas|no pongas|no escribas|no crees|no ejecutes|^no usar|^evita|^deja de|prefiero|no quiero que|^usa * en vez de|^usa * en lugar de|^asegúrate de|^recuerda",
        explicit: "^nunca uses|^nunca hagas|^nunca toques|^nunca subas|^nunca borres|^nunca modifiques|^nunca cambies|^siempre usa|^siempre haz|^siempre ejecuta|^siempre responde|usa siempre|haz siempre|ejecuta siempre|responde siempre|escribe siempre|a partir de ahora|de ahora en adelante",
        momentary: "todavía|aún|por ahora|por el momento|de momento|esta vez",
    },
    // Portuguese
    Language {
        rules: "não use|não utilize|não mexa|não faça|não altere|não mude|não apague|não remova|não adicione|não crie|não rode|^evite|^pare de|prefiro|não quero que|^use * em vez de|^use * ao invés de|^lembre se de",
        explicit: "^nunca use|^nunca faça|^nunca altere|^nunca mexa|^nunca apague|^sempre use|^sempre faça|^sempre rode|^sempre responda|^sempre escreva|use sempre|responda sempre|a partir de agora|de agora em diante|daqui pra frente",
        momentary: "ainda|por enquanto|por agora|desta vez",
    },
    // French
    Language {
        rules: "^ne touche|^ne touchez|^ne modifie|^ne modifiez|^ne fais pas|^ne faites pas|^ne change|^ne supprime|^ne commit*|^ne pousse|^ne mets|^ne pas|^n'utilise*|^n'ajoute*|^évite|^évitez|^arrête de|je préfère|je ne veux pas|^utilise* * au lieu de|^utilise* * plutôt que|il ne faut pas",
        explicit: "^ne jamais|il ne faut jamais|il faut toujours|^ne fais jamais|^n'utilise* jamais|^ne touche* jamais|^utilise* toujours|^fais toujours|^lance toujours|^réponds toujours|^écris toujours|désormais|dorénavant|à partir de maintenant",
        momentary: "pas encore|pour l'instant|pour le moment|cette fois",
    },
    // German
    Language {
        rules: "^bitte nicht|^bitte kein*|^verwende * statt|^verwende * anstatt|^benutze * statt|^nutze * statt|^verwende kein*|^benutze kein*|^nutze kein*|^ändere * nicht|^lösche * nicht|^fass* * nicht an|nicht anfassen|nicht ändern|nicht committen|nicht pushen|^vermeide|^hör auf|ich bevorzuge|du darfst nicht|du sollst nicht|ich will nicht dass|ich möchte nicht dass|^achte darauf",
        explicit: "^niemals|^bitte immer|^bitte nie|^verwende immer|^benutze immer|^nutze immer|^schreib* immer|^antworte immer|^führe immer|^verwende nie*|^benutze nie*|^committe nie*|^pushe nie*|ab jetzt|ab sofort|von nun an",
        momentary: "noch nicht|vorerst|erstmal|fürs erste|diesmal",
    },
    // Italian
    Language {
        rules: "^non usare|^non toccare|^non modificare|^non fare|^non cambiare|^non cancellare|^non aggiungere|^smetti di|preferisco|non voglio che|^usa * invece di|^ricordati di",
        explicit: "^non usare mai|^non fare mai|^non toccare mai|^usa sempre|^fai sempre|^esegui sempre|^rispondi sempre|d'ora in poi|da ora in poi",
        momentary: "ancora|per ora|per il momento|stavolta",
    },
    // Russian and Ukrainian
    Language {
        rules: "не используй*|не трогай*|не меняй*|не изменяй*|не удаляй*|не делай*|не добавляй*|не пиши*|не коммить*|не пушь*|не запускай*|не создавай*|^не надо|^не нужно|^избегай*|^перестань*|предпочитаю|используй* * вместо|не використовуй*|не чіпай*|не змінюй*",
        explicit: "никогда не *й|никогда не *йте|никогда не коммить*|никогда не пиши*|никогда не пушь*|всегда *й|всегда *йте|всегда пиши*|впредь|с этого момента|завжди *й|ніколи не *й",
        momentary: "пока|сейчас|на этот раз|поки",
    },
    // Polish
    Language {
        rules: "nie używaj|nie zmieniaj|nie ruszaj|nie usuwaj|nie dodawaj|nie commituj|^unikaj|^używaj * zamiast|^użyj * zamiast",
        explicit: "nigdy nie *j|zawsze *j|od teraz",
        momentary: "jeszcze|na razie",
    },
    // Turkish
    Language {
        rules: "kullanma|kullanmayın|dokunma|değiştirme|yerine * kullan|tercih ederim",
        explicit: "^asla|her zaman * kullan|bundan sonra",
        momentary: "henüz|şimdilik",
    },
    // Indonesian
    Language {
        rules: "^jangan|^hindari",
        explicit: "^jangan pernah|^selalu gunakan|^selalu pakai|mulai sekarang",
        momentary: "dulu|untuk sekarang",
    },
    // Vietnamese
    Language {
        rules: "^đừng|không được dùng|không được sửa|^dùng * thay vì",
        explicit: "đừng bao giờ|^luôn|từ giờ",
        momentary: "vội|tạm thời",
    },
    // Hindi
    Language {
        rules: "मत", explicit: "कभी मत|कभी भी * मत|हमेशा * करो|हमेशा * करें|अब से", momentary: "अभी|फिलहाल"
    },
    // Arabic
    Language {
        rules: "لا تستخدم|لا تلمس|لا تغير|لا تحذف|لا تعدل|تجنب|استخدم * بدلا*",
        explicit: "استخدم دائم*|من الآن",
        momentary: "حاليا*",
    },
    // Chinese
    Language {
        rules: "不要|不许|不許|不准|请勿|請勿|禁止|别用|别改|别动|别再|別用|別改|务必|務必|记住|記住|而不是|只能用|只用|统一用|统一使用",
        explicit: "永远不|永遠不|绝对不要|千万不|千万别|始终使用|始终用|总是使用|一律|以后都|以后不要|以后请|以後都|从现在开始|從現在開始|每次都要|今后",
        momentary: "先不|先别|先別|暂时|暫時|这次|這次",
    },
    // Japanese
    Language {
        rules: "ないでください|ないで下さい|ないでね|ないで。|ないこと|てはいけ|てはだめ|禁止|避けて|やめて|ではなく*を使|の代わりに*を使|ようにしてください|語で書いて|語で答えて",
        explicit: "必ず*て|必ず*こと|常に*てください|絶対に*ないで|今後は|これからは",
        momentary: "まだ|今は|とりあえず|一旦|今回は",
    },
    // Korean
    Language {
        rules: "*지 마|*지 마세요|*지 마라|*지 말아*|*지 말고|*지 말 것|*지마|*지마세요|금지|대신 * 사용해*|대신 * 써*",
        explicit: "절대* * 마*|항상 * *세요|항상 * *줘|항상 * *해|반드시|앞으로는",
        momentary: "아직|일단|지금은|이번에는",
    },
];

/// Words that may stand before a command without being part of it.
const OPENERS: &str =
    "y e et und i и а pero mas mais aber ma но ale por favor porfa bitte пожалуйста ok también também aussi tolong";

/// A phrase, taken apart once for all the sentences that it is tried on.
struct Phrase {
    text: &'static str,
    words: Vec<&'static str>,
    /// Its longest fixed part. One search for that rules out nearly every sentence.
    literal: &'static str,
    is_ascii: bool,
    is_unspaced: bool,
}

fn phrases(of: fn(&Language) -> &'static str) -> Vec<Phrase> {
    let phrase = |text: &'static str| {
        let mut parts = text.split(['^', '*', ' ']).filter(|part| !part.is_empty());
        let literal = parts.clone().max_by_key(|part| part.len()).unwrap_or_default();
        let is_unspaced =
            parts.next().is_some_and(|first| first.starts_with(|c| ('\u{3040}'..='\u{9fff}').contains(&c)));
        let words = text.trim_start_matches('^').split(' ').collect();
        Phrase { text, words, literal, is_ascii: literal.is_ascii(), is_unspaced }
    };
    LANGUAGES.iter().flat_map(|language| of(language).split('|')).map(phrase).collect()
}

static EXPLICIT: LazyLock<Vec<Phrase>> = LazyLock::new(|| phrases(|language| language.explicit));

pub(super) fn is_rule(text: &str) -> bool {
    static RULES: LazyLock<Vec<Phrase>> = LazyLock::new(|| phrases(|language| language.rules));
    // Most sentences are plain English, and one search rules them out.
    static LITERALS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let literals = RULES.iter().chain(&*EXPLICIT).filter(|phrase| phrase.is_ascii).map(|phrase| phrase.literal);
        AhoCorasick::new(literals).expect("the phrases are few and short")
    });
    (!text.is_ascii() || LITERALS.is_match(text)) && (matches(text, &RULES) || is_explicit(text))
}

pub(super) fn is_explicit(text: &str) -> bool {
    matches(text, &EXPLICIT)
}

pub(super) fn is_momentary(text: &str) -> bool {
    static MOMENTARY: LazyLock<Vec<Phrase>> = LazyLock::new(|| phrases(|language| language.momentary));
    matches(text, &MOMENTARY)
}

fn matches(text: &str, phrases: &[Phrase]) -> bool {
    let is_ascii = text.is_ascii();
    // "Whether to", "never mind" and "don't worry" forbid nothing.
    const IDIOMS: [&str; 6] = ["要不要", "不要紧", "不要緊", "不要担心", "心配しないで", "気にしないで"];
    let without_idioms = || IDIOMS.iter().fold(format!("{text}。"), |text, idiom| text.replace(idiom, ""));
    let text = if is_ascii { Cow::from(text) } else { without_idioms().into() };
    let is_mark = |c: char| c.is_whitespace() || (c.is_ascii_punctuation() && c != '\'') || "¡¿।。".contains(c);
    let clauses = LazyCell::new(|| -> Vec<Vec<&str>> {
        let clauses = text.split([',', ';', ':']);
        clauses.map(|clause| clause.split(is_mark).filter(|word| !word.is_empty()).collect()).collect()
    });
    phrases.iter().filter(|phrase| (phrase.is_ascii || !is_ascii) && text.contains(phrase.literal)).any(|phrase| {
        if phrase.is_unspaced {
            phrase.text.split('*').try_fold(&*text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        } else {
            clauses.iter().any(|words| in_clause(phrase, words))
        }
    })
}

fn in_clause(phrase: &Phrase, words: &[&str]) -> bool {
    let may_start = |at: usize| !phrase.text.starts_with('^') || at == 0 || is_in(OPENERS, words[at - 1]);
    (0..words.len()).any(|at| starts_with(&words[at..], &phrase.words) && may_start(at))
}

/// A lone `*` stands for up to six words.
fn starts_with(words: &[&str], wanted: &[&str]) -> bool {
    match (wanted, words) {
        ([], _) => true,
        (["*", rest @ ..], _) => (0..=words.len().min(6)).any(|skip| starts_with(&words[skip..], rest)),
        ([first, rest @ ..], [word, others @ ..]) => {
            let same = match first.split_once('*') {
                Some((start, end)) => word.starts_with(start) && word.ends_with(end),
                None => word == first,
            };
            same && starts_with(others, rest)
        }
        (_, []) => false,
    }
}
