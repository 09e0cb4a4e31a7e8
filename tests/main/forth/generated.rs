//! Seeded programs of nested control structures, some of which change the stack's depth.

use std::process::Command;

use crate::support::Folder;

#[test]
fn optimising_changes_no_output() {
    for seed in 0..6 {
        let folder = Folder::new().file("g.fs", program(seed, 8));
        let [plain, optimised] =
            ["-O0", "-O1"].map(|level| folder.syforth(&["run", level, "g.fs"]));
        assert_eq!(plain, optimised, "seed {seed}");
        assert_eq!(plain.success().lines().count(), WORDS);
    }
}

#[test]
fn optimising_moves_no_stack_underflow() {
    let mut underflows = 0;
    for seed in 0..6 {
        let folder = Folder::new();
        let [plain, optimised] = ["-O0", "-O1"]
            .map(|level| folder.syforth_with_input(&["repl", level], program(seed, seed % 3)));
        assert_eq!(plain, optimised, "seed {seed}");
        underflows += plain.stderr.matches("stack underflow").count();
    }
    assert!(underflows > 10);
}

#[test]
#[ignore = "needs Debian's gforth"]
fn the_output_is_gforths() {
    for seed in 0..300 {
        let folder = Folder::new().file("g.fs", program(seed, 8));
        let gforth = Command::new("gforth").arg(folder.path("g.fs")).args(["-e", "bye"]).output();
        let expected = String::from_utf8(gforth.unwrap().stdout).unwrap();
        assert_eq!(folder.syforth(&["run", "g.fs"]).success(), expected, "seed {seed}");
    }
}

const WORDS: usize = 20;

/// Fuel ends every loop and recursion. `show` prints the whole stack and empties it.
const PRELUDE: &str = "variable fuel  variable v  defer later  ' 1+ is later
: more? fuel @ 0> -1 fuel +! ;  : show begin depth while . repeat cr ;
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
];

const TESTS: &[&str] =
    &["dup 1 and", "2dup <", "over 2 and 0=", "dup 0<", "0", "-1", "2 pick 3 mod"];

/// Defines words and runs each on `cells` numbers. Four are enough for any.
fn program(seed: u64, cells: u64) -> String {
    let mut generator = Generator { state: seed, words: 0, loops: 0, locals: 0 };
    let mut text = PRELUDE.to_owned();
    for word in 0..WORDS {
        (generator.words, generator.locals) = (word as u64, 0);
        let depth = 1 + generator.below(3);
        text += &format!(": w{word} {} ;\n", generator.block(depth));
        let numbers: String = (0..cells).map(|_| format!("{} ", generator.below(100))).collect();
        text += &format!("30 fuel ! {numbers} w{word} show\n");
    }
    text
}

struct Generator {
    state: u64,
    /// How many words, counted loops and locals can be named here.
    words: u64,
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

    /// Fills each `B` of a pattern with a block, and each `T` with a test.
    fn fill(&mut self, pattern: &str, depth: u64) -> String {
        let fill = |word| match word {
            "B" => self.block(depth - 1),
            "T" => self.one_of(TESTS).to_owned(),
            _ => word.to_owned(),
        };
        pattern.split(' ').map(fill).collect::<Vec<_>>().join(" ")
    }

    fn statement(&mut self, depth: u64) -> String {
        match self.below(if depth == 0 { 14 } else { 28 }) {
            0 if self.words > 0 => format!("more? if w{} then", self.below(self.words)),
            1 if self.words > 0 => format!("dup w{} +", self.below(self.words.min(5))),
            2 if self.loops > 0 => {
                ["i +", "j xor"][self.below(self.loops.min(2) as u64) as usize].into()
            }
            3 if self.loops > 0 => self.fill("T if leave then", 1),
            4 if self.locals > 0 => format!("dup n{0} + to n{0} n{0} xor", self.below(self.locals)),
            5 if self.below(3) == 0 => {
                self.fill("T if", 1) + &" unloop".repeat(self.loops) + " exit then"
            }
            6 if self.below(4) == 0 => self
                .one_of(&["more? if dup then", "depth 9 > if + then", "more? if recurse then"])
                .into(),
            0..14 => self.one_of(SHUFFLES).into(),
            14..18 => {
                let pattern = self.one_of(&[
                    "3 0 do B loop",
                    "dup 3 and 0 ?do B loop",
                    "5 0 do B 2 +loop",
                    "0 2 do B -1 +loop",
                    "0 4 -do B 3 -loop",
                ]);
                self.loops += 1;
                let text = self.fill(pattern, depth);
                self.loops -= 1;
                text
            }
            18 => {
                self.locals += 1;
                let body = self.block(depth - 1);
                self.locals -= 1;
                format!("scope over {{ n{} }} {body} endscope", self.locals)
            }
            _ => {
                let pattern = self.one_of(&[
                    "T if B then",
                    "T if B else B then",
                    "dup 3 and ?dup if + B then",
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
