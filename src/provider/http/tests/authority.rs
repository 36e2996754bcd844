//! A throwaway certificate authority, and a stub behind TLS whose certificate it signed.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;
use rustls::{ServerConfig, ServerConnection, SignatureScheme, StreamOwned};

use super::{Response, Stub};
use crate::provider::http::tls::crypto;

// The tags of DER.
const INTEGER: u8 = 0x02;
const BITS: u8 = 0x03;
const OCTETS: u8 = 0x04;
const OID: u8 = 0x06;
const UTF8: u8 = 0x0c;
const TIME: u8 = 0x18;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
const IP_ADDRESS: u8 = 0x87;
const VERSION: u8 = 0xa0;
const EXTENSIONS: u8 = 0xa3;

const ED25519: &[u8] = &[SEQUENCE, 5, OID, 3, 0x2b, 0x65, 0x70];
const COMMON_NAME: &[u8] = &[OID, 3, 0x55, 4, 3];
const ALTERNATIVE_NAME: &[u8] = &[OID, 3, 0x55, 0x1d, 0x11];

const AUTHORITY: &str = "Throwaway authority";

/// The authority's own certificate.
pub fn pem() -> String {
    let encoded = BASE64_STANDARD.encode(certificate(AUTHORITY, [0; 4]));
    format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n")
}

/// A stub on loopback, with a certificate that is valid for `address` alone.
pub fn secure_stub(address: [u8; 4], response: Response) -> Stub {
    let config = ServerConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![certificate("Stub", address).into()],
            private_key("Stub"),
        );
    let config = Arc::new(config.unwrap());
    let wrap =
        move |socket| StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), socket);
    Stub::over("https", wrap, [response])
}

fn certificate(subject: &str, address: [u8; 4]) -> Vec<u8> {
    let name = |name: &str| {
        let attribute = der(SEQUENCE, &[COMMON_NAME, &der(UTF8, &[name.as_bytes()])]);
        der(SEQUENCE, &[&der(SET, &[&attribute])])
    };
    let [from, until] = [b"20200101000000Z", b"99991231235959Z"].map(|time| der(TIME, &[time]));
    let addresses = der(SEQUENCE, &[&der(IP_ADDRESS, &[&address])]);
    let extension = der(SEQUENCE, &[ALTERNATIVE_NAME, &der(OCTETS, &[&addresses])]);
    let body = der(
        SEQUENCE,
        &[
            &der(VERSION, &[&[INTEGER, 1, 2]]),
            &[INTEGER, 1, 1],
            ED25519,
            &name(AUTHORITY),
            &der(SEQUENCE, &[&from, &until]),
            &name(subject),
            &signing_key(subject).public_key().unwrap(),
            &der(EXTENSIONS, &[&der(SEQUENCE, &[&extension])]),
        ],
    );
    let signer = signing_key(AUTHORITY).choose_scheme(&[SignatureScheme::ED25519]);
    let signature = signer.unwrap().sign(&body).unwrap();
    der(SEQUENCE, &[&body, ED25519, &der(BITS, &[&[0], &signature])])
}

/// The key is only its owner's name, padded.
fn private_key(owner: &str) -> PrivateKeyDer<'static> {
    let seed = der(OCTETS, &[format!("{owner:32}").as_bytes()]);
    let key = der(
        SEQUENCE,
        &[&[INTEGER, 1, 0], ED25519, &der(OCTETS, &[&seed])],
    );
    PrivateKeyDer::Pkcs8(key.into())
}

fn signing_key(owner: &str) -> Arc<dyn SigningKey> {
    crypto()
        .key_provider
        .load_private_key(private_key(owner))
        .unwrap()
}

fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let head = match u16::try_from(content.len()).unwrap().to_be_bytes() {
        [0, short @ ..0x80] => vec![tag, short],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [head, content].concat()
}
