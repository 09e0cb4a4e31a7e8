//! What each function of the library does.

use super::{Console, Process, Stop, print};
use crate::ir::Const;
use crate::sysy::library::{Library, Piece, pieces};
use crate::threaded::{ArrayArgument, Fault};

impl Process<'_, '_> {
    #[inline]
    pub(super) fn serve(&mut self, function: Library) -> Result<(), Stop> {
        let Process { machine, console, numeral, timers, .. } = self;
        match function {
            Library::GetInt => machine.reply(Const::Int(console.scan_int()?.unwrap_or(0))),
            Library::GetCh => {
                machine.reply(Const::Int(console.next_if(|_| true)?.map_or(-1, i32::from)));
            }
            Library::GetFloat => {
                machine.reply(Const::Float(console.scan_float(numeral)?.unwrap_or(0.0)));
            }
            Library::GetArray => {
                self.get_array(|console, _| Ok(console.scan_int()?.map(i32::cast_unsigned)))?;
            }
            Library::GetFArray => {
                self.get_array(|console, text| Ok(console.scan_float(text)?.map(f32::to_bits)))?;
            }
            Library::PutInt => console.write(|out| print::decimal(out, machine.int_argument(0)))?,
            Library::PutCh => console.write(|out| out.push(machine.int_argument(0) as u8))?,
            Library::PutFloat => console.write(|out| print::hex(out, machine.float_argument(0)))?,
            Library::PutArray => self.put_array(|out, bits| print::decimal(out, bits as i32))?,
            Library::PutFArray => {
                self.put_array(|out, bits| print::hex(out, f32::from_bits(bits)))?;
            }
            Library::PutF => self.put_formatted()?,
            Library::StartTime => timers.start(machine.int_argument(0)),
            Library::StopTime => timers.stop(machine.int_argument(0)),
        }
        Ok(())
    }

    /// `scan` gives the bits of each element. Those that the input lacks keep their values.
    fn get_array(
        &mut self,
        scan: impl Fn(&mut Console, &mut String) -> Result<Option<u32>, Stop>,
    ) -> Result<(), Stop> {
        let count = self.console.scan_int()?.unwrap_or(0);
        let ArrayArgument { elements, offset } = self.machine.array_argument(0);
        self.elements_read = 0;
        for index in offset..offset.saturating_add(count.into()) {
            let Some(bits) = scan(&mut self.console, &mut self.numeral)? else { break };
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
            _ if offset >= 0 && end <= length.into() => &elements[offset as usize..end as usize],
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

    fn put_formatted(&mut self) -> Result<(), Stop> {
        let machine = &self.machine;
        let format = &self.module.texts[machine.text_argument(0)];
        self.console.write(|out| {
            let mut taken = 0;
            let mut next = || {
                taken += 1;
                taken
            };
            for piece in pieces(format) {
                match piece {
                    Piece::Literal(bytes) => out.extend_from_slice(bytes),
                    Piece::Decimal => print::decimal(out, machine.int_argument(next())),
                    Piece::Character => out.push(machine.int_argument(next()) as u8),
                    Piece::Float => print::fixed(out, machine.float_argument(next())),
                    Piece::Unknown => out.push(b'%'),
                }
            }
        })
    }
}
