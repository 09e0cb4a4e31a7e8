//! Seeded programs of nested control structures, some of which change the stack's depth.

pub const WORDS: usize = 20;

/// Fuel ends every loop and recursion. `show` prints both stacks and empties them.
const PRELUDE: &str = "variable fuel  variable v  fvariable fv  defer later  ' 1+ is later
create row 8 cells allot  row 8 cells erase
: more? fuel @ 0> -1 fuel +! ;
: show begin depth while . repeat  begin fdepth while 1e9 f* f>d d. repeat  cr ;
: ?return if r> drop then ;  : index r> r@ swap >r ;
: stash r> swap >r >r ;  : unstash r> r> swap >r ;
: odd! dup 1 and if 1+ 7 throw then ;  : unless ]] 0= if [[ ; immediate
: mean fover f+ f2/ ;
";

/// None of these needs more than four cells, or changes the depth.
const SHUFFLES: &[&str] = &[
    "swap",
    "rot",
    "-rot",
    "2swap",
    "over +",
    "tuck xor",
    "1+",
    "3 *",
    "negate",
    "dup .",
    "2 pick -",
    "2dup < +",
    "2dup max nip",
    "7 mod",
    "5 /",
    "dup v +!",
    "v @ xor",
    ">r 2* r>",
    "2>r 1- 2r>",
    "later",
    "2dup u< 0= or",
    "3 roll",
    "dup 0= swap drop",
    "2dup um* xor +",
    "depth +",
    "abs",
    "dup 7 and cells row + @ +",
    "2dup 7 and cells row + !",
    "row row cell+ 2 pick 31 and move",
    "row 9 row 8 + 9 compare +",
    "2dup m* 2over d+ xor +",
    "dup 255 and 77 5 */ +",
    "dup 0 7 um/mod + xor",
    "dup s>d -5 fm/mod - +",
    "stash 1+ unstash",
    "['] odd! catch +",
    "16 allocate throw tuck ! dup @ swap free throw",
];

/// None of these needs more than three floats, changes the depths, or lets a float grow.
const FLOAT_SHUFFLES: &[&str] = &[
    "fswap",
    "frot",
    "mean",
    "fnegate",
    "fabs fsqrt",
    "fsin",
    "floor",
    "fdup f* 1e f+ 1/f",
    "fover fmax",
    "2 fpick f- f2/",
    "dup 7 and s>f f+ f2/",
    "fdup 100e f* f>s +",
    "fover fover f< +",
    "fdup fv f! frot fv f@ f+ f2/",
    "fdup f0= 0= xor",
    "fdepth +",
];

/// Each of these faults now and then, or sets the stage for that.
const FAULTS: &[&str] = &[
    "over 7 and /",
    "dup 15 and 0= if dup @ + then",
    "dup 7 and 3 = 42 and throw",
    "dup 3 and 0= if fdrop then",
    "dup 3 and 0= if drop then",
    "1 over 7 and 1 um/mod + +",
    "row over 9 and 9 = 0 fill",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It runs to its end.
    Sound,
    /// The same program with each quotation defined beforehand, as gforth 0.7.3 has none.
    SoundForGforth,
    /// Some words get too few cells, and some fault. The prompt goes on after each.
    Faulting,
}

const TESTS: &[&str] =
    &["dup 1 and", "2dup <", "over 2 and 0=", "dup 0<", "0", "-1", "2 pick 3 mod", "fdup f0<"];

/// Defines words, and runs each on a line of its own.
pub fn program(seed: u64, kind: Kind) -> String {
    let mut generator = Generator {
        state: seed,
        kind,
        text: PRELUDE.to_owned(),
        scope: Scope::default(),
        words: 0,
    };
    for word in 0..WORDS {
        generator.words = word as u64;
        let depth = 1 + generator.below(3);
        let body = generator.block(depth);
        // Eight cells are enough for any word.
        let is_short = kind == Kind::Faulting && generator.below(3) == 0;
        let cells = if is_short { generator.below(4) } else { 8 };
        let numbers: String = (0..cells).map(|_| format!("{} ", generator.below(100))).collect();
        generator.text += &format!(": w{word} {body} ;\n");
        generator.text += &format!("30 fuel ! {numbers} 0.3e -1.5e 2e w{word} show\n");
    }
    generator.text
}

struct Generator {
    state: u64,
    kind: Kind,
    /// The finished definitions, and how many of them can be called.
    text: String,
    words: u64,
    scope: Scope,
}

/// How many counted loops and locals can be named here.
#[derive(Default, Clone, Copy)]
struct Scope {
    loops: usize,
    locals: u64,
}

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) % limit
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn block(&mut self, depth: u64) -> String {
        (0..=self.below(3)).map(|_| self.statement(depth) + " ").collect()
    }

    /// Fills each `B` of a pattern with a block, `S` with a shuffle, and `T` with a test.
    fn fill(&mut self, pattern: &str, depth: u64) -> String {
        let fill = |word| match word {
            "B" => self.block(depth - 1),
            "S" => self.one_of(SHUFFLES).to_owned(),
            "T" => self.one_of(TESTS).to_owned(),
            _ => word.to_owned(),
        };
        pattern.split(' ').map(fill).collect::<Vec<_>>().join(" ")
    }

    fn fill_in(&mut self, scope: Scope, pattern: &str, depth: u64) -> String {
        let outer = std::mem::replace(&mut self.scope, scope);
        let text = self.fill(pattern, depth);
        self.scope = outer;
        text
    }

    fn statement(&mut self, depth: u64) -> String {
        if depth == 0 || self.below(2) == 0 { self.simple() } else { self.structure(depth) }
    }

    fn simple(&mut self) -> String {
        let Scope { loops, locals } = self.scope;
        match self.below(20) {
            0 if self.words > 0 => format!("more? if w{} then", self.below(self.words)),
            1 if self.words > 0 => format!("dup w{} +", self.below(self.words.min(5))),
            2 if loops > 1 => self.one_of(&["i +", "j xor", "index +"]).into(),
            2 if loops > 0 => self.one_of(&["i +", "index +"]).into(),
            3 if loops > 0 => self.fill("T if leave then", 1),
            4 if locals > 0 => {
                let n = self.below(locals);
                format!("dup n{n} + to n{n} n{n} xor  x{n} mean to x{n} x{n} fmin")
            }
            5 if self.below(3) == 0 => {
                self.fill("T if", 1) + &" unloop".repeat(loops) + " exit then"
            }
            6 if self.below(4) == 0 => self
                .one_of(&["more? if dup then", "depth 9 > if + then", "more? if recurse then"])
                .into(),
            // In gforth a word that is left this way does not drop its locals.
            7 if loops == 0 && locals == 0 && self.below(3) == 0 => self.fill("T ?return", 1),
            8 if self.kind == Kind::Faulting && self.below(3) == 0 => self.one_of(FAULTS).into(),
            9..13 => self.one_of(FLOAT_SHUFFLES).into(),
            _ => self.one_of(SHUFFLES).into(),
        }
    }

    fn structure(&mut self, depth: u64) -> String {
        let Scope { loops, locals } = self.scope;
        match self.below(17) {
            0..4 => {
                let pattern = self.one_of(&[
                    "3 0 do B loop",
                    "dup 3 and 0 ?do B loop",
                    "5 0 do B 2 +loop",
                    "0 2 do B -1 +loop",
                    "0 4 -do B 3 -loop",
                    "2 for B next",
                ]);
                self.fill_in(Scope { loops: loops + 1, locals }, pattern, depth)
            }
            4 => {
                let body = self.fill_in(Scope { loops, locals: locals + 1 }, "B", depth);
                format!("scope over fover {{ n{locals} f: x{locals} }} {body} endscope")
            }
            5 => {
                let body = self.fill_in(Scope::default(), "B", depth);
                if self.kind != Kind::SoundForGforth {
                    return format!("[: {body} ;] execute");
                }
                let name = format!("q{}", self.text.len());
                self.text += &format!(":noname {body} ; constant {name}\n");
                format!("{name} execute")
            }
            // The cells are asked for first, as a fault that is caught leaves any values.
            6 => {
                let pattern = self.one_of(&[
                    "2over 2drop try S S dup 3 and throw iferror + then endtry",
                    "2over 2drop try S odd! 0 restore xor endtry",
                    "2over 2drop try S odd! endtry-iferror + B then",
                ]);
                self.fill(pattern, depth)
            }
            _ => {
                let pattern = self.one_of(&[
                    "T if B then",
                    "T unless B then",
                    "T if B else B then",
                    "dup 3 and ?dup if + B then",
                    "dup 3 and ?dup 0= if B 5 then +",
                    "begin B more? 0= until",
                    "begin B more? while B repeat",
                    "begin more? while T while B repeat B else B then",
                    "begin B more? if B [ 1 cs-roll ] again then",
                    "begin B more? 0= yet until B more? 0= until",
                    "T if B T if B [ 1 cs-roll ] then B then",
                    "dup 3 and case 0 of B endof 2 of B endof endcase",
                    "T if begin B but then B more? 0= until",
                ]);
                self.fill(pattern, depth)
            }
        }
    }
}
