//! Markings as short strings. The places that the flows determine are left out. For each other
//! marked place, its distance from the last and its count are written in Elias's gamma code.

use crate::flows::{Flow, weigh, weight};
use crate::indexed::IndexedNet;

pub struct Packing {
    stored: Vec<usize>,
    /// Each with its sum.
    flows: Vec<(Flow, i128)>,
}

struct Writer<'b> {
    bytes: &'b mut Vec<u8>,
    pending: u128,
    length: u32,
}

impl Writer<'_> {
    /// A 0 for each bit after the highest, a 1, and those bits. The number is from 1 to 2^48.
    fn write(&mut self, number: u64) {
        let width = number.ilog2();
        let code = (u128::from(number ^ (1 << width)) << 1 | 1) << width;
        self.pending |= code << self.length;
        self.length += 2 * width + 1;
        while self.length >= 8 {
            self.bytes.push(self.pending as u8);
            (self.pending, self.length) = (self.pending >> 8, self.length - 8);
        }
    }
}

struct Reader<'b> {
    bytes: std::slice::Iter<'b, u8>,
    pending: u128,
    length: u32,
}

impl Reader<'_> {
    fn read(&mut self) -> Option<u64> {
        while self.length <= 120
            && let Some(&byte) = self.bytes.next()
        {
            self.pending |= u128::from(byte) << self.length;
            self.length += 8;
        }
        let width = (self.pending != 0).then(|| self.pending.trailing_zeros())?;
        let rest = (self.pending >> (width + 1)) as u64 & ((1 << width) - 1);
        self.pending >>= 2 * width + 1;
        self.length -= 2 * width + 1;
        Some(1 << width | rest)
    }
}

impl Packing {
    pub fn new(net: &IndexedNet, flows: Vec<Flow>) -> Packing {
        let mut is_stored = vec![true; net.initial.len()];
        for flow in &flows {
            is_stored[flow.own.index()] = false;
        }
        let with_sum = |flow: Flow| {
            let sum = weigh(&flow.weights, &net.initial);
            (flow, sum)
        };
        Packing {
            stored: (0..is_stored.len()).filter(|&it| is_stored[it]).collect(),
            flows: flows.into_iter().map(with_sum).collect(),
        }
    }

    /// The work of packing, and that of unpacking.
    pub fn costs(&self) -> (u64, u64) {
        let terms: usize = self.flows.iter().map(|(flow, _)| flow.weights.len()).sum();
        (self.stored.len() as u64, terms as u64)
    }

    pub fn pack(&self, tokens: &[i64], bytes: &mut Vec<u8>) {
        bytes.clear();
        let mut writer = Writer {
            bytes,
            pending: 0,
            length: 0,
        };
        let mut gap = 0;
        for &place in &self.stored {
            gap += 1;
            if tokens[place] != 0 {
                writer.write(std::mem::take(&mut gap));
                writer.write(tokens[place] as u64);
            }
        }
        if writer.length > 0 {
            writer.bytes.push(writer.pending as u8);
        }
    }

    pub fn unpack(&self, bytes: &[u8], tokens: &mut [i64]) {
        tokens.fill(0);
        let mut reader = Reader {
            bytes: bytes.iter(),
            pending: 0,
            length: 0,
        };
        let mut position = 0;
        while let Some((gap, count)) = reader.read().zip(reader.read()) {
            position += gap as usize;
            tokens[self.stored[position - 1]] = count as i64;
        }
        for (Flow { own, weights }, sum) in &self.flows {
            let rest = sum - weigh(weights, tokens);
            tokens[own.index()] = match weight(weights, *own) {
                1 => rest as i64,
                -1 => -rest as i64,
                factor => (rest / i128::from(factor)) as i64,
            };
        }
    }
}
