//! Writing a net and reading it back keeps its verdict.

use crate::{is_coverable, naive, random, seeds};
use scoopc_emit::net::{self as write, Refusal};
use scoopc_ir::net::Net;
use scoopc_models as read;

type Conversion = (
    fn(&Net) -> Result<String, Refusal>,
    fn(&str) -> read::Result<Net>,
);

const FORMATS: [Conversion; 4] = [
    (|net| Ok(write::mdrp(net)?.to_string()), read::mdrp::read),
    (|net| Ok(write::mist(net)?.to_string()), read::mist::read),
    (|net| Ok(write::tina(net)?.to_string()), read::tina::read),
    (|net| Ok(write::pnml(net)?.to_string()), read::pnml::read),
];

fn convert(net: &Net, (write, read): Conversion) -> Option<Net> {
    match write(net) {
        Ok(text) => Some(read(&text).unwrap_or_else(|error| panic!("{error:?} in\n{text}"))),
        Err(reason) => {
            assert!(reason.contains("has a transfer or a reset"), "{reason}");
            None
        }
    }
}

#[test]
fn two_conversions_in_a_row_keep_the_verdict() {
    let mut converted = [0; 4];
    for seed in seeds(600) {
        let net = random::net(seed);
        let expected = naive::is_coverable(&net);
        for (index, format) in FORMATS.into_iter().enumerate() {
            let Some(once) = convert(&net, format) else {
                continue;
            };
            let twice = convert(&once, FORMATS[seed as usize % 4]);
            for net in [once].iter().chain(&twice) {
                assert_eq!(is_coverable(net), expected, "seed {seed}, format {index}");
            }
            converted[index] += 1;
        }
    }
    assert!(converted.iter().all(|&count| count > 100), "{converted:?}");
}

#[test]
fn exports_avoid_the_lines_that_bfc_refuses_or_misreads() {
    for lines in [
        "0 1 -> 0 1 0 ~> 1",
        "0 0 +> 0 1 0 ~> 1",
        "0 0 ~> 0 1",
        "0 0 -> 0 1 1 ~> 0\n0 0 -> 0 1 0 ~> 1",
    ] {
        let text = FORMATS[0].0(&read::mdrp::read(&format!("1 2\n{lines}")).unwrap()).unwrap();
        let mut known = std::collections::HashSet::new();
        for line in text.lines().filter(|line| line.contains("~>")) {
            let words: Vec<_> = line.split(' ').take(5).collect();
            assert!(
                words[2] == "->" && words[..2] != words[3..] && known.insert(words),
                "{text}"
            );
        }
        assert!(!known.is_empty());
    }
}

#[test]
fn damaged_files_are_read_or_refused_without_a_panic() {
    for seed in seeds(600) {
        let (net, mut random) = (random::net(seed), fastrand::Rng::with_seed(seed));
        for (write, read) in FORMATS {
            let mut text: Vec<char> = write(&net).unwrap_or_default().chars().collect();
            for _ in 0..random.usize(1..4).min(text.len()) {
                let index = random.usize(..text.len());
                text[index] = random
                    .choice("09 \n\r{}<>-+~*?=,;'#é\\x|".chars().collect::<Vec<_>>())
                    .unwrap();
            }
            let text: String = text.into_iter().collect();
            match read(&text) {
                Ok(net) => assert_eq!(net.verify(), Ok(()), "{text}"),
                Err(error) => assert!(text.get(error.range).is_some(), "{text}"),
            }
        }
    }
}
