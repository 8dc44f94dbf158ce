//! Only those with the key take part, and what they say cannot be read or changed on the way.

use crate::failures::{KEY, SMALL, assert_unknown, ending, free_addresses, start_one};
use crate::support::Scratch;
use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

fn connect(address: SocketAddr) -> TcpStream {
    let mut attempts = (0..3_000).map(|_| {
        std::thread::sleep(Duration::from_millis(10));
        TcpStream::connect(address)
    });
    attempts.find_map(Result::ok).expect("the process listens")
}

#[test]
fn a_process_with_another_key_does_not_join() {
    let (hosts, scratch) = (free_addresses(2), Scratch::new());
    let line = SMALL.replace("60", "3");
    let processes = [(0, KEY), (1, &KEY.to_uppercase())]
        .map(|(index, key)| start_one(&line, index, &hosts, key, &scratch));
    for process in processes {
        assert_unknown(&ending(process), "another key");
    }
}

#[test]
fn strangers_do_not_disturb_a_meeting() {
    let (hosts, scratch) = (free_addresses(2), Scratch::new());
    let first = start_one(SMALL, 0, &hosts, KEY, &scratch);
    let handshake_without_key = [&[0, 48][..], &[7; 48]].concat();
    let _strangers = [
        &b""[..],
        b"{\"index\":1,\"count\":2}\n",
        &handshake_without_key,
    ]
    .map(|words| {
        let mut stranger = connect(hosts[0]);
        stranger.write_all(words).unwrap();
        stranger
    });
    let second = start_one(SMALL, 1, &hosts, KEY, &scratch);
    assert_eq!(
        [first, second].map(|process| ending(process).0),
        [Some(0); 2]
    );
}

/// Copies until either side closes, with one bit changed at an offset. Gives what has passed.
fn relay(mut from: &TcpStream, mut to: &TcpStream, altered: Option<usize>) -> Vec<u8> {
    let (mut passed, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let start = passed.len();
        passed.extend(&buffer[..count]);
        if let Some(offset) = altered.filter(|offset| (start..passed.len()).contains(offset)) {
            passed[offset] ^= 1;
        }
        if to.write_all(&passed[start..]).is_err() {
            break;
        }
    }
    to.shutdown(Shutdown::Both).ok();
    passed
}

/// The ending of process 0, and all that process 1 has sent to it through a relay.
fn run_through_relay(altered: Option<usize>) -> ((Option<i32>, serde_json::Value), Vec<u8>) {
    let (hosts, scratch) = (free_addresses(2), Scratch::new());
    let middle = TcpListener::bind("127.0.0.1:0").unwrap();
    let first = start_one(SMALL, 0, &hosts, KEY, &scratch);
    let second = start_one(
        SMALL,
        1,
        &[middle.local_addr().unwrap(), hosts[1]],
        KEY,
        &scratch,
    );
    let (caller, called) = (middle.accept().unwrap().0, connect(hosts[0]));
    let sent = std::thread::scope(|threads| {
        threads.spawn(|| relay(&called, &caller, None));
        relay(&caller, &called, altered)
    });
    ending(second);
    (ending(first), sent)
}

#[test]
fn traffic_is_encrypted_and_a_changed_bit_gives_unknown() {
    let ((status, _), sent) = run_through_relay(None);
    assert_eq!(status, Some(0));
    assert!(!sent.windows(7).any(|bytes| bytes == b"version"));
    // The handshake and the greeting come first, and then the search.
    let after_frame =
        |start: usize| start + 2 + usize::from(u16::from_be_bytes([sent[start], sent[start + 1]]));
    let (ending, _) = run_through_relay(Some(after_frame(after_frame(0)) + 5));
    assert_unknown(&ending, "altered on the way");
}
