//! What each function of the library does.

use super::conversion::Layout;
use super::{Console, Process, Stop, print};
use crate::diagnostic::Code;
use crate::ir::Const;
use crate::source::Span;
use crate::sysy::format::{Count, Flags, Piece, pieces};
use crate::sysy::library::Library;
use crate::threaded::{ArrayArgument, Fault};

impl Console<'_> {
    /// Does a function that takes and gives at most the bits of a number. These need nothing of
    /// the machine, so machine code can call them directly. None for any other.
    #[inline]
    pub(super) fn serve(&mut self, function: Library, argument: u32) -> Option<Result<u32, Stop>> {
        Some(match function {
            Library::GetInt => self.get_int().map(i32::cast_unsigned),
            Library::GetIntLine => self.get_int_and_line().map(i32::cast_unsigned),
            Library::GetFloat => self.scan_float().map(|float| float.map_or(0, f32::to_bits)),
            Library::GetCh => self.next_byte().map(|byte| byte.map_or(u32::MAX, u32::from)),
            Library::PutInt => self.write(|out| print::decimal(out, argument as i32)).map(|()| 0),
            Library::PutCh => self.write(|out| out.push(argument as u8)).map(|()| 0),
            Library::PutFloat => {
                self.write(|out| print::hex(out, f32::from_bits(argument))).map(|()| 0)
            }
            _ => return None,
        })
    }

    #[inline]
    fn get_int(&mut self) -> Result<i32, Stop> {
        Ok(self.scan_int()?.unwrap_or(0))
    }

    fn get_int_and_line(&mut self) -> Result<i32, Stop> {
        let int = self.get_int()?;
        self.read_while(|byte| byte != b'\n')?;
        self.next_byte()?;
        Ok(int)
    }
}

impl Process<'_, '_> {
    /// Does the function whose call the machine has suspended at.
    #[inline]
    pub(super) fn serve(&mut self, function: Library) -> Result<(), Stop> {
        let first = self.machine.int_argument(0);
        match function {
            Library::GetArray => {
                self.get_array(|console| Ok(console.scan_int()?.map(i32::cast_unsigned)))?;
            }
            Library::GetFArray => {
                self.get_array(|console| Ok(console.scan_float()?.map(f32::to_bits)))?;
            }
            Library::PutArray => self.put_array(|out, bits| print::decimal(out, bits as i32))?,
            Library::PutFArray => {
                self.put_array(|out, bits| print::hex(out, f32::from_bits(bits)))?;
            }
            Library::PutF => self.put_formatted()?,
            Library::GetString => self.get_string()?,
            Library::PutString => self.put_string()?,
            Library::Fault => {
                let message = &self.module.texts[self.machine.text_argument(0)];
                return Err(Code::Fault.fault(Span::NONE, String::from_utf8_lossy(message)).into());
            }
            Library::StartTime => self.timers.start(first),
            Library::StopTime => self.timers.stop(first),
            _ => {
                let bits =
                    self.console.serve(function, first as u32).expect("it serves the rest")?;
                self.machine.reply(Const::Int(bits as i32));
            }
        }
        Ok(())
    }

    /// `scan` gives the bits of each element. Those that the input lacks keep their values.
    fn get_array(
        &mut self,
        scan: impl Fn(&mut Console) -> Result<Option<u32>, Stop>,
    ) -> Result<(), Stop> {
        let count = self.console.get_int()?;
        let mut array = self.machine.array_argument(0);
        self.elements_read = 0;
        for index in 0..count.max(0) as usize {
            let Some(bits) = scan(&mut self.console)? else { break };
            *element(&mut array, index)? = bits;
            self.elements_read += 1;
        }
        self.machine.reply(Const::Int(count));
        Ok(())
    }

    /// If an element is outside the array, nothing is printed.
    fn put_array(&mut self, print: impl Fn(&mut Vec<u8>, u32)) -> Result<(), Stop> {
        let count = self.machine.int_argument(0);
        let ArrayArgument { elements, offset } = self.machine.array_argument(1);
        let (length, end) = (elements.len() as u32, offset.saturating_add(count.into()));
        let elements = if count <= 0 {
            &[]
        } else if offset >= 0 && end <= i64::from(length) {
            &elements[offset as usize..end as usize]
        } else {
            let index = if offset < 0 { offset } else { offset.max(length.into()) };
            return Err(Fault::OutOfBounds { index, length }.into());
        };
        self.console.write(|out| {
            print::decimal(out, count);
            out.push(b':');
        })?;
        for &bits in elements {
            self.console.write(|out| {
                out.push(b' ');
                print(out, bits);
            })?;
        }
        self.console.write(|out| out.push(b'\n'))
    }

    /// Reads up to the end of the line, and always leaves room for the final 0. At the end of the
    /// input, the string is empty.
    fn get_string(&mut self) -> Result<(), Stop> {
        let room = self.machine.int_argument(1).max(0) as usize;
        let mut array = self.machine.array_argument(0);
        self.elements_read = 0;
        let mut last = None;
        for index in 0..room {
            let is_end = index + 1 == room || last == Some(b'\n');
            last = if is_end { None } else { self.console.next_byte()? };
            *element(&mut array, index)? = last.unwrap_or(0).into();
            self.elements_read += 1;
            if last.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn put_string(&mut self) -> Result<(), Stop> {
        let [is_left_aligned, width, precision] = [1, 2, 3].map(|at| self.machine.int_argument(at));
        let mut array = self.machine.array_argument(0);
        let mut bytes = Vec::new();
        // A negative precision is none.
        for index in 0..usize::try_from(precision).unwrap_or(usize::MAX) {
            match *element(&mut array, index)? {
                0 => break,
                code => bytes.push(code as u8),
            }
        }
        let flags = Flags { left: is_left_aligned != 0, ..Flags::default() };
        self.console.print_bytes(Layout::new(flags, width, precision), bytes)
    }

    fn put_formatted(&mut self) -> Result<(), Stop> {
        let Process { machine, console, module, .. } = self;
        let mut taken = 0;
        let mut next = || {
            taken += 1;
            taken
        };
        for piece in pieces(&module.texts[machine.text_argument(0)]) {
            match piece {
                Piece::Literal(bytes) => console.write(|out| out.extend_from_slice(bytes))?,
                // Nearly every conversion is one of these two, so they are spared the work of a layout.
                Piece::Conversion(_, b"%d") => {
                    console.write(|out| print::decimal(out, machine.int_argument(next())))?;
                }
                Piece::Conversion(_, b"%c") => {
                    console.write(|out| out.push(machine.int_argument(next()) as u8))?;
                }
                Piece::Conversion(conversion, _) => {
                    let mut number = |count| match count {
                        Count::Given(number) => number,
                        Count::Argument => machine.int_argument(next()),
                    };
                    let (width, precision) =
                        (number(conversion.width), number(conversion.precision));
                    let (layout, at) = (Layout::new(conversion.flags, width, precision), next());
                    match conversion.letter {
                        b'c' => {
                            console.print_bytes(layout, vec![machine.int_argument(at) as u8])?
                        }
                        letter if conversion.takes_float() => {
                            console.print_float(layout, letter, machine.float_argument(at))?;
                        }
                        letter => console.print_int(layout, letter, machine.int_argument(at))?,
                    }
                }
                Piece::Unknown => unreachable!("the compiler refuses or doubles such a `%`"),
            }
        }
        Ok(())
    }
}

/// The element `index` places after the one that an array argument points at.
#[inline]
fn element<'a>(array: &'a mut ArrayArgument, index: usize) -> Result<&'a mut u32, Fault> {
    let (index, length) = (array.offset.saturating_add(index as i64), array.elements.len() as u32);
    let found = usize::try_from(index).ok().and_then(|index| array.elements.get_mut(index));
    found.ok_or(Fault::OutOfBounds { index, length })
}
