//! What each function of the library does.

use super::conversion::Layout;
use super::{Console, Process, Stop, print};
use crate::ir::Const;
use crate::sysy::format::{Count, Flags, Piece, pieces};
use crate::sysy::library::Library;
use crate::threaded::{ArrayArgument, Fault};

impl Console<'_> {
    /// Does a function that takes and gives at most the bits of a number. None, with nothing
    /// done, for any other, and for one that may fault.
    #[inline]
    pub(super) fn serve(
        &mut self,
        function: Library,
        argument: u32,
        numeral: &mut String,
    ) -> Option<Result<u32, Stop>> {
        Some(match function {
            Library::GetInt if !self.needs_numbers => {
                self.scan_int().map(|int| int.unwrap_or(0) as u32)
            }
            Library::GetFloat if !self.needs_numbers => {
                self.scan_float(numeral).map(|float| float.map_or(0, f32::to_bits))
            }
            Library::GetCh => self.next_if(|_| true).map(|byte| byte.map_or(u32::MAX, u32::from)),
            Library::PutInt => self.write(|out| print::decimal(out, argument as i32)).map(|()| 0),
            Library::PutCh => self.write(|out| out.push(argument as u8)).map(|()| 0),
            Library::PutFloat => {
                self.write(|out| print::hex(out, f32::from_bits(argument))).map(|()| 0)
            }
            _ => return None,
        })
    }
}

impl Process<'_, '_> {
    #[inline]
    pub(super) fn serve(&mut self, function: Library) -> Result<(), Stop> {
        let Process { machine, console, numeral, timers, .. } = self;
        match function {
            Library::GetInt => {
                let int = self.get_int()?;
                self.machine.reply(Const::Int(int));
            }
            Library::GetIntLine => {
                let int = self.get_int()?;
                self.console.read_while(|byte| byte != b'\n')?;
                self.console.next_if(|_| true)?;
                self.machine.reply(Const::Int(int));
            }
            Library::GetFloat => {
                let float = console.scan_float(numeral)?;
                if float.is_none() {
                    self.number_is_missing()?;
                }
                self.machine.reply(Const::Float(float.unwrap_or(0.0)));
            }
            Library::GetArray => {
                self.get_array(|console, _| Ok(console.scan_int()?.map(i32::cast_unsigned)))?;
            }
            Library::GetFArray => {
                self.get_array(|console, text| Ok(console.scan_float(text)?.map(f32::to_bits)))?;
            }
            Library::GetCh | Library::PutInt | Library::PutCh | Library::PutFloat => {
                let result = console.serve(function, machine.int_argument(0) as u32, numeral);
                machine.reply(Const::Int(result.unwrap_or(Ok(0))? as i32));
            }
            Library::PutArray => self.put_array(|out, bits| print::decimal(out, bits as i32))?,
            Library::PutFArray => {
                self.put_array(|out, bits| print::hex(out, f32::from_bits(bits)))?;
            }
            Library::PutF => self.put_formatted()?,
            Library::GetString => self.get_string()?,
            Library::PutString => self.put_string()?,
            Library::Fault => {
                let message = String::from_utf8_lossy(&self.module.texts[machine.text_argument(0)]);
                return Err(self.stop(self.fault_here(message.into_owned())));
            }
            Library::StartTime => timers.start(machine.int_argument(0)),
            Library::StopTime => timers.stop(machine.int_argument(0)),
        }
        Ok(())
    }

    #[inline]
    fn get_int(&mut self) -> Result<i32, Stop> {
        match self.console.scan_int()? {
            Some(int) => Ok(int),
            None => self.number_is_missing().map(|()| 0),
        }
    }

    /// `scan` gives the bits of each element. Those that the input lacks keep their values.
    fn get_array(
        &mut self,
        scan: impl Fn(&mut Console, &mut String) -> Result<Option<u32>, Stop>,
    ) -> Result<(), Stop> {
        let count = self.get_int()?;
        let ArrayArgument { elements, offset } = self.machine.array_argument(0);
        self.elements_read = 0;
        for index in offset..offset.saturating_add(count.into()) {
            let Some(bits) = scan(&mut self.console, &mut self.numeral)? else {
                self.number_is_missing()?;
                break;
            };
            let length = elements.len() as u32;
            match usize::try_from(index).ok().and_then(|index| elements.get_mut(index)) {
                Some(element) => *element = bits,
                None => return Err(self.fault(Fault::OutOfBounds { index, length })),
            }
            self.elements_read += 1;
        }
        self.machine.reply(Const::Int(count));
        Ok(())
    }

    fn put_array(&mut self, print: impl Fn(&mut Vec<u8>, u32)) -> Result<(), Stop> {
        let count = self.machine.int_argument(0);
        let ArrayArgument { elements, offset } = self.machine.array_argument(1);
        let (length, end) = (elements.len() as u32, offset.saturating_add(count.into()));
        let elements = match count {
            ..=0 => &[],
            _ if offset >= 0 && end <= i64::from(length) => {
                &elements[offset as usize..end as usize]
            }
            _ => {
                let index = if offset < 0 { offset } else { offset.max(length.into()) };
                return Err(self.fault(Fault::OutOfBounds { index, length }));
            }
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

    /// At the end of the input, the string is empty.
    fn get_string(&mut self) -> Result<(), Stop> {
        let room = self.machine.int_argument(1).max(0) as usize;
        let ArrayArgument { elements, offset } = self.machine.array_argument(0);
        self.elements_read = 0;
        let mut last = None;
        while self.elements_read < room {
            let is_last = self.elements_read + 1 == room || last == Some(b'\n');
            last = if is_last { None } else { self.console.next_if(|_| true)? };
            let (index, length) = (offset + self.elements_read as i64, elements.len() as u32);
            match usize::try_from(index).ok().and_then(|index| elements.get_mut(index)) {
                Some(element) => *element = last.unwrap_or(0).into(),
                None => return Err(self.fault(Fault::OutOfBounds { index, length })),
            }
            self.elements_read += 1;
            if last.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn put_string(&mut self) -> Result<(), Stop> {
        let [is_left_aligned, width, precision] = [1, 2, 3].map(|at| self.machine.int_argument(at));
        let ArrayArgument { elements, offset } = self.machine.array_argument(0);
        let mut bytes = Vec::new();
        // A negative precision is none, and is never reached.
        while bytes.len() as i64 != i64::from(precision) {
            let (index, length) = (offset + bytes.len() as i64, elements.len() as u32);
            match usize::try_from(index).ok().and_then(|index| elements.get(index)) {
                Some(0) => break,
                Some(&code) => bytes.push(code as u8),
                None => return Err(self.fault(Fault::OutOfBounds { index, length })),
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
                    let mut number = |count, absent| match count {
                        Count::Absent => absent,
                        Count::Given(number) => number,
                        Count::Argument => machine.int_argument(next()),
                    };
                    let (width, precision) =
                        (number(conversion.width, 0), number(conversion.precision, -1));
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
