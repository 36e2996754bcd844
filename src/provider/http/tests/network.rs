//! Custom headers and private certificate authorities.

use super::*;

const TOKEN: &str = "made-up-gateway-42";

#[test]
fn custom_headers_are_sent_replace_ours_and_are_never_repeated() {
    let settings = "headers = { X-Team = 'night shift' }\n\
        header_variables = { Authorization = 'GATEWAY' }";
    let echo = format!("No {TOKEN} for the night shift.");
    let wire = Wire::OpenAi;
    let stub = Stub::start([fails(wire, 401, "x", &echo), wire.says(&echo, Stop::Normal)]);
    let gateway = format!("Token {TOKEN}");
    let client = Client::of(stub, "openai:stub", settings, &[("GATEWAY", &gateway)]).unwrap();
    let message = client.call().unwrap_err().message;
    assert_eq!(message, "HTTP 401: No [redacted] for the [redacted].");
    assert_eq!(
        client.call().unwrap().text,
        "No [redacted] for the night shift."
    );

    let head = &client.stub.received()[0].head;
    assert!(head.contains("x-team: night shift\r\n"), "{head}");
    assert!(head.contains(&format!("authorization: token {TOKEN}\r\n")));
    assert!(!head.contains(KEY));
}

const LOOPBACK: [u8; 4] = [127, 0, 0, 1];

fn secure_stub(certified: [u8; 4]) -> Stub {
    authority::secure_stub(certified, Wire::Anthropic.says(TEXT, Stop::Normal))
}

/// Calls a secure stub with `variable` pointing at its authority's file, or at that file's folder.
fn call_trusting(certified: [u8; 4], variable: &str) -> Result<Reply, Failure> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("authority.pem");
    std::fs::write(&file, authority::pem()).unwrap();
    let path = if variable == "SSL_CERT_DIR" {
        folder.path()
    } else {
        &file
    };
    let variables = [(variable, path.to_str().unwrap())];
    Client::of(secure_stub(certified), "anthropic:stub", "", &variables)
        .unwrap()
        .call()
}

#[test]
fn a_private_authority_is_trusted_only_when_named_and_only_for_its_hosts() {
    for variable in ["SSL_CERT_FILE", "SSL_CERT_DIR"] {
        assert_eq!(call_trusting(LOOPBACK, variable).unwrap().text, TEXT);
    }
    let unknown = call_trusting(LOOPBACK, "UNRELATED").unwrap_err();
    assert!(unknown.message.contains("SSL_CERT_FILE"), "{unknown:?}");
    let misnamed = call_trusting([127, 0, 0, 2], "SSL_CERT_FILE").unwrap_err();
    assert!(
        misnamed.message.starts_with("no secure connection"),
        "{misnamed:?}"
    );
}

#[test]
fn a_certificate_file_that_is_empty_or_missing_is_an_error_that_names_it() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    for path in [empty.path().to_owned(), empty.path().with_extension("gone")] {
        let path = path.to_str().unwrap();
        let variables = [("SSL_CERT_FILE", path)];
        let client = Client::of(secure_stub(LOOPBACK), "openai:stub", "", &variables);
        assert!(client.err().unwrap().located().contains(path));
    }
}
