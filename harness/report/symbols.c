#include "harness/report/symbols.h"

#include "core/base/list.h"
#include "core/base/text.h"

// clang-format off
#define LETTER(name, text) {name, text, REPORT_LETTER}
#define SIGN(name, text) {name, text, REPORT_SIGN}
#define OPERATOR(name, text) {name, text, REPORT_OPERATOR}
#define RELATION(name, text) {name, text, REPORT_RELATION}
#define PAIR(left, right, opening, closing) \
    {left, opening, REPORT_OPENING}, {right, closing, REPORT_CLOSING}

// Each character is here once.
static const report_symbol basic[] = {
    LETTER("alpha", "α"), LETTER("beta", "β"), LETTER("gamma", "γ"), LETTER("delta", "δ"),
    LETTER("varepsilon", "ε"), LETTER("zeta", "ζ"), LETTER("eta", "η"), LETTER("theta", "θ"),
    LETTER("iota", "ι"), LETTER("kappa", "κ"), LETTER("lambda", "λ"), LETTER("mu", "μ"),
    LETTER("nu", "ν"), LETTER("xi", "ξ"), LETTER("pi", "π"), LETTER("rho", "ρ"),
    LETTER("sigma", "σ"), LETTER("varsigma", "ς"), LETTER("tau", "τ"), LETTER("upsilon", "υ"),
    LETTER("varphi", "φ"), LETTER("chi", "χ"), LETTER("psi", "ψ"), LETTER("omega", "ω"),
    LETTER("hbar", "ħ"), SIGN("ell", "ℓ"),
    SIGN("Gamma", "Γ"), SIGN("Delta", "Δ"), SIGN("Theta", "Θ"), SIGN("Lambda", "Λ"),
    SIGN("Xi", "Ξ"), SIGN("Pi", "Π"), SIGN("Sigma", "Σ"), SIGN("Upsilon", "Υ"), SIGN("Phi", "Φ"),
    SIGN("Psi", "Ψ"), SIGN("Omega", "Ω"),
    SIGN("infty", "∞"), SIGN("partial", "∂"), SIGN("nabla", "∇"), SIGN("sum", "∑"),
    SIGN("prod", "∏"), SIGN("int", "∫"), SIGN("surd", "√"), SIGN("prime", "′"),
    SIGN("dagger", "†"), SIGN("ldots", "…"), SIGN("times", "×"), SIGN("cdot", "·"),
    SIGN("circ", "∘"), SIGN("star", "⋆"), SIGN("top", "⊤"), SIGN("perp", "⊥"),
    SIGN("forall", "∀"), SIGN("exists", "∃"), SIGN("emptyset", "∅"), SIGN("neg", "¬"),
    SIGN("uparrow", "↑"), SIGN("downarrow", "↓"),
    OPERATOR("pm", "±"), OPERATOR("mp", "∓"), OPERATOR("div", "÷"), OPERATOR("otimes", "⊗"),
    OPERATOR("oplus", "⊕"), OPERATOR("cup", "∪"), OPERATOR("cap", "∩"), OPERATOR("wedge", "∧"),
    OPERATOR("vee", "∨"),
    RELATION("le", "≤"), RELATION("ge", "≥"), RELATION("ne", "≠"), RELATION("approx", "≈"),
    RELATION("equiv", "≡"), RELATION("sim", "∼"), RELATION("simeq", "≃"), RELATION("propto", "∝"),
    RELATION("ll", "≪"), RELATION("gg", "≫"), RELATION("in", "∈"), RELATION("subset", "⊂"),
    RELATION("to", "→"), RELATION("leftarrow", "←"), RELATION("leftrightarrow", "↔"),
    RELATION("Rightarrow", "⇒"),
    PAIR("langle", "rangle", "⟨", "⟩"), PAIR("lceil", "rceil", "⌈", "⌉"),
    PAIR("lfloor", "rfloor", "⌊", "⌋"),
};

// Where Arial lacks a variant, its plain form stands in.
static const report_symbol others[] = {
    LETTER("epsilon", "ε"), LETTER("phi", "φ"), LETTER("vartheta", "θ"), LETTER("varrho", "ρ"),
    SIGN("dots", "…"), SIGN("cdots", "···"), SIGN("ast", "*"), SIGN("bullet", "•"),
    SIGN("%", "%"), SIGN("#", "#"), SIGN("&", "&"), SIGN("_", "_"), SIGN("$", "$"),
    SIGN(",", " "), SIGN(":", " "), SIGN(";", " "), SIGN(" ", " "), SIGN("quad", "  "),
    SIGN("qquad", "    "), SIGN("backslash", "\\"),
    RELATION("leq", "≤"), RELATION("geq", "≥"), RELATION("neq", "≠"), RELATION("rightarrow", "→"),
    RELATION("mid", "|"), RELATION("lesssim", "≲"), RELATION("gtrsim", "≳"),
    PAIR("{", "}", "{", "}"), PAIR("lvert", "rvert", "|", "|"), PAIR("lVert", "rVert", "||", "||"),
    {"|", "||", REPORT_BAR}, {"Vert", "||", REPORT_BAR}, {"vert", "|", REPORT_BAR},
    {"hat", "\u0302", REPORT_ACCENT}, {"widehat", "\u0302", REPORT_ACCENT},
    {"tilde", "\u0303", REPORT_ACCENT}, {"widetilde", "\u0303", REPORT_ACCENT},
    {"bar", "\u0304", REPORT_ACCENT}, {"overline", "\u0305", REPORT_ACCENT},
    {"dot", "\u0307", REPORT_ACCENT}, {"ddot", "\u0308", REPORT_ACCENT},
    {"vec", "\u20d7", REPORT_ACCENT}, {"slashed", "\u0338", REPORT_ACCENT},
};
// clang-format on

const report_symbol *report_symbol_named(const char *name) {
    const report_symbol *symbol = tb_find_named(basic, TB_COUNT(basic), sizeof *basic, name);
    return symbol ? symbol : tb_find_named(others, TB_COUNT(others), sizeof *others, name);
}

const report_symbol *report_symbol_of(int32_t code) {
    for (int i = 0; i < TB_COUNT(basic); i++)
        if (tb_next_character(&(const char *){basic[i].text}) == code)
            return &basic[i];
    return NULL;
}
