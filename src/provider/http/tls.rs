//! The certificate authorities that a secure connection trusts.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use ureq::tls::{Certificate, TlsConfig};

use crate::error::{Error, Result};
use crate::provider::Environment;

/// Trusts the public authorities that are built in, and the machine's own.
pub fn config(environment: &Environment) -> Result<TlsConfig> {
    let local = local_authorities(environment)?;
    let roots = (webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter())
        .chain(&local)
        .map(|der| Certificate::from_der(der).to_owned());
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crypto())
        .root_certs(roots.into())
        .build())
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds anywhere"
)]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, or else the system's store.
fn local_authorities(environment: &Environment) -> Result<Vec<CertificateDer<'static>>> {
    let (file, folders) = (
        environment.get("SSL_CERT_FILE"),
        environment.get("SSL_CERT_DIR"),
    );
    if file.is_none() && folders.is_none() {
        // A store that is missing or unreadable leaves the built-in authorities.
        return Ok(load_native_certs().certs);
    }
    let mut certificates = Vec::new();
    if let Some(file) = file {
        let loaded = load_certs_from_paths(Some(&environment.directory.join(file)), None);
        if loaded.certs.is_empty() {
            let cause = (loaded.errors.first()).map_or("it holds none".into(), |e| e.to_string());
            let message = format!("no certificate can be read from SSL_CERT_FILE: {cause}");
            let hint = "Point SSL_CERT_FILE at a file of PEM certificates, or unset it.";
            return Err(Error::input(message, hint).at(file));
        }
        certificates = loaded.certs;
    }
    for folder in folders.into_iter().flat_map(std::env::split_paths) {
        let folder = environment.directory.join(folder);
        certificates.extend(load_certs_from_paths(None, Some(&folder)).certs);
    }
    Ok(certificates)
}
