//! Snapshots of the machine. One differs little from the next, so each value, and each list
//! of values, is kept once and named by its number.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Printed;
use super::routine::{MAX_VARIABLES, Routine, Routines, Shown};
use crate::ir::{Const, Func, Global, Module, Stack, Type, Variable};
use crate::source::{Sources, Span};
use crate::threaded::{Contents, Input, LiveFrame, Machine};

/// A snapshot has only the innermost frames, and the first elements of an array.
const MAX_FRAMES: usize = 8;
const MAX_ELEMENTS: usize = 100;
/// Of Forth's stacks it has the top cells.
const MAX_CELLS: usize = 24;

/// The recording stops at so many bytes of output, numbers in its tables, frames, or
/// instructions that ran in functions which are not on the page.
pub const MAX_PRINTED: usize = 100_000;
const MAX_NUMBERS: usize = 1_000_000;
const MAX_DEPTH: usize = 1000;
const MAX_ELSEWHERE: usize = 1_000_000;

/// Why a recording stopped before its program did.
#[derive(Clone, Copy)]
pub enum Limit {
    Steps,
    Size,
    Depth,
    Elsewhere,
}

/// The snapshots of one run, and the tables that they refer to by number.
#[derive(Default, Serialize)]
pub struct Snapshots {
    routines: Vec<Routine>,
    /// SysY's globals, or Forth's stacks.
    globals: Vec<Shown>,
    snapshots: Vec<Snapshot>,
    /// Each is the text of a number, or of an array's elements.
    values: Vec<Vec<String>>,
    /// Each has a value for each variable of a frame, or for each global; none if it is out of scope.
    lists: Vec<Vec<Option<usize>>>,
    #[serde(skip)]
    numbers: Numbers,
}

/// The way back from a value, and from a list, to its number.
#[derive(Default)]
struct Numbers {
    of_values: FxHashMap<Raw, usize>,
    of_lists: FxHashMap<Vec<Option<usize>>, usize>,
    /// How many numbers the values and the lists hold.
    size: usize,
}

/// The innermost frames, the number of all frames, the lists of the globals and of the
/// instruction's inputs, and the number of bytes printed. It is a tuple because a page holds
/// thousands.
#[derive(Serialize)]
struct Snapshot(Vec<Frame>, usize, usize, usize, usize);

/// A routine, its instruction, and the list of its variables.
#[derive(Serialize)]
struct Frame(usize, usize, usize);

/// A value as the machine holds it. Only a new one is turned into text.
#[derive(PartialEq, Eq, Hash)]
enum Raw {
    Number(Const),
    /// The first elements of an array, and how many more it has.
    Elements(Type, Vec<u32>, usize),
    /// The top cells of a stack, and how many more it has.
    Cells(Stack, Vec<i64>, usize),
}

/// Takes a snapshot before each instruction, until it meets a limit.
pub struct Recorder<'a> {
    program: Routines<'a>,
    printed: Printed,
    most_steps: usize,
    /// The limit that stopped the run, if one did.
    pub limit: Option<Limit>,
    pub taken: Snapshots,
    /// The routine of each function that has run; none if it is not on the page.
    routines: FxHashMap<Func, Option<usize>>,
    /// How many instructions ran in those that are not.
    elsewhere: usize,
    /// The globals that are shown. They are found at the first snapshot.
    globals: Vec<Global>,
}

impl<'a> Recorder<'a> {
    pub fn new(program: Routines<'a>, most_steps: usize, printed: Printed) -> Self {
        let (taken, routines, globals) = Default::default();
        Recorder {
            program,
            printed,
            most_steps,
            limit: None,
            taken,
            routines,
            elsewhere: 0,
            globals,
        }
    }

    /// Is called before each instruction, and says whether to go on.
    pub fn observe(&mut self, machine: &Machine, module: &Module, sources: &Sources) -> bool {
        let (mut shown, mut depth, mut walked) = (Vec::new(), 0, 0);
        machine.walk_frames(&mut |frame| {
            walked += 1;
            if walked > MAX_DEPTH {
                return false;
            }
            let Some(routine) = self.routine(module, frame.func, sources) else {
                // An instruction of a function that is not on the page has no snapshot.
                return depth > 0;
            };
            if depth < MAX_FRAMES {
                shown.push((routine, frame));
            }
            depth += 1;
            true
        });

        let printed = self.printed.0.borrow().len();
        if self.taken.numbers.size > MAX_NUMBERS || printed == MAX_PRINTED {
            self.limit = Some(Limit::Size);
        } else if walked > MAX_DEPTH {
            self.limit = Some(Limit::Depth);
        } else if depth == 0 {
            self.elsewhere += 1;
            if self.elsewhere > MAX_ELSEWHERE {
                self.limit = Some(Limit::Elsewhere);
            }
        } else if self.taken.count() == self.most_steps {
            self.limit = Some(Limit::Steps);
        } else {
            let frames =
                shown.iter().map(|(routine, it)| self.frame(*routine, it, machine, module));
            let frames: Vec<Frame> = frames.collect();
            let globals = self.globals(machine, module);
            let inputs = self.inputs(&frames[0], &shown[0].1, machine);
            self.taken.snapshots.push(Snapshot(frames, depth, globals, inputs, printed));
        }
        self.limit.is_none()
    }

    /// The number of a function's routine, which is made when the function first runs.
    fn routine(&mut self, module: &Module, func: Func, sources: &Sources) -> Option<usize> {
        *self.routines.entry(func).or_insert_with(|| {
            self.taken.routines.push(self.program.routine(module, func, sources)?);
            Some(self.taken.routines.len() - 1)
        })
    }

    /// A frame of routine `number`, with the variables that are in scope.
    fn frame(
        &mut self,
        number: usize,
        frame: &LiveFrame,
        machine: &Machine,
        module: &Module,
    ) -> Frame {
        let (routine, function) = (&self.taken.routines[number], &module.functions[frame.func]);
        // A caller's position is inside its call.
        let index = routine.instructions.partition_point(|it| it.position <= frame.position) - 1;
        let place = routine.instructions[index].span.start;
        let mut found = Vec::new();
        for local in &routine.variables {
            let variable = &function.slots[local.slot];
            let read = || Raw::read(machine, frame, local.offset, variable);
            found.push(if local.scope.contains(&place) { read() } else { None });
        }
        Frame(number, index, self.taken.list(found))
    }

    /// The accumulators and temporaries that the innermost frame is about to read.
    fn inputs(
        &mut self,
        &Frame(routine, index, _): &Frame,
        frame: &LiveFrame,
        machine: &Machine,
    ) -> usize {
        let value = |&Input { ty, offset, .. }: &Input| match offset {
            Some(offset) => {
                Raw::read(machine, frame, offset, &Variable::scalar(None, ty, Span::NONE))
            }
            None => Some(Raw::Number(machine.accumulator(ty))),
        };
        let inputs = &self.taken.routines[routine].instructions[index].inputs;
        self.taken.list(inputs.iter().map(value).collect())
    }

    /// The list of SysY's globals, or of Forth's stacks.
    fn globals(&mut self, machine: &Machine, module: &Module) -> usize {
        if self.taken.count() == 0 {
            self.name_globals(module);
        }
        if self.program.is_forth() {
            let stacks = Stack::ALL.map(|stack| Raw::of_stack(stack, machine.cells(stack)));
            return self.taken.list(stacks.into());
        }
        let value = |&global: &Global| {
            Some(Raw::of_array(module.globals[global].variable.ty, machine.global(global)))
        };
        self.taken.list(self.globals.iter().map(value).collect())
    }

    fn name_globals(&mut self, module: &Module) {
        if self.program.is_forth() {
            let shown = Stack::ALL.map(|stack| Shown { name: stack.to_string(), dims: [].into() });
            self.taken.globals.extend(shown);
            return;
        }
        for (global, data) in &module.globals {
            if let Some(name) = data.variable.name
                && self.globals.len() < MAX_VARIABLES
            {
                let (name, dims) = (module.names[name].to_owned(), data.variable.dims.clone());
                self.taken.globals.push(Shown { name, dims });
                self.globals.push(global);
            }
        }
    }
}

impl Snapshots {
    pub fn count(&self) -> usize {
        self.snapshots.len()
    }

    /// The number of a list of values.
    fn list(&mut self, values: Vec<Option<Raw>>) -> usize {
        let list: Vec<_> = values.into_iter().map(|value| Some(self.value(value?))).collect();
        *self.numbers.of_lists.entry(list).or_insert_with_key(|list| {
            self.numbers.size += list.len();
            self.lists.push(list.clone());
            self.lists.len() - 1
        })
    }

    fn value(&mut self, value: Raw) -> usize {
        *self.numbers.of_values.entry(value).or_insert_with_key(|value| {
            let texts = value.texts();
            self.numbers.size += texts.len();
            self.values.push(texts);
            self.values.len() - 1
        })
    }
}

impl Raw {
    fn read(machine: &Machine, frame: &LiveFrame, offset: u32, variable: &Variable) -> Option<Raw> {
        Some(match machine.variable(frame, offset, variable)? {
            Contents::Number(number) => Raw::Number(number),
            Contents::Elements(all) => Raw::of_array(variable.ty, all),
        })
    }

    fn of_array(ty: Type, all: &[u32]) -> Raw {
        let (first, rest) = all.split_at(all.len().min(MAX_ELEMENTS));
        Raw::Elements(ty.element(), first.to_vec(), rest.len())
    }

    /// Few programs use floats, so that stack is left out while it is empty.
    fn of_stack(stack: Stack, all: &[i64]) -> Option<Raw> {
        if stack == Stack::Float && all.is_empty() {
            return None;
        }
        let (rest, top) = all.split_at(all.len().saturating_sub(MAX_CELLS));
        Some(Raw::Cells(stack, top.to_vec(), rest.len()))
    }

    fn texts(&self) -> Vec<String> {
        let more =
            |count: usize| if count > 0 { vec![format!("({count} more)")] } else { Vec::new() };
        match *self {
            Raw::Number(number) => vec![number.to_string()],
            Raw::Elements(ty, ref first, rest) => {
                let texts = first.iter().map(|&bits| Const::from_word(ty, bits).to_string());
                texts.chain(more(rest)).collect()
            }
            Raw::Cells(stack, ref top, rest) => {
                let text = |&cell: &i64| match stack {
                    Stack::Float => Const::Double(f64::from_bits(cell.cast_unsigned())).to_string(),
                    _ => cell.to_string(),
                };
                more(rest).into_iter().chain(top.iter().map(text)).collect()
            }
        }
    }
}
