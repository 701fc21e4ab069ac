//! Reading a request and writing a response, with control over every byte.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;

use serde_json::Value;

use super::course::File;

/// These are the two origins of a stand-in. The token must never reach the storage.
pub struct Hosts {
    pub site: String,
    pub storage: String,
}

pub struct Request {
    pub method: String,
    /// This is the path with its query.
    pub target: String,
    headers: Vec<(String, String)>,
    /// These come from the query and the form, in order. A file's field has its name as the value.
    pub fields: Vec<(String, String)>,
    pub file: Option<File>,
    /// This is the whole request as text.
    pub raw: String,
}

impl Request {
    /// Gives `None` if the client goes before the request is whole.
    pub fn read(reader: &mut BufReader<TcpStream>) -> Option<Self> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut head).ok()? == 0 {
                return None;
            }
        }
        let mut slots = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Request::new(&mut slots);
        parsed.parse(&head).ok()?;
        let mut request = Self {
            method: parsed.method?.to_owned(),
            target: parsed.path?.to_owned(),
            headers: Vec::new(),
            fields: Vec::new(),
            file: None,
            raw: String::from_utf8_lossy(&head).into_owned(),
        };
        for header in parsed.headers {
            let value = String::from_utf8_lossy(header.value).into_owned();
            request.headers.push((header.name.to_lowercase(), value));
        }
        // Like Amazon's storage, the stand-ins take only a body whose length is stated.
        let stated_length = request.header("content-length").unwrap_or("0");
        let mut body = vec![0; stated_length.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        request.raw += &String::from_utf8_lossy(&body);
        request.read_fields(&body);
        Some(request)
    }

    fn read_fields(&mut self, body: &[u8]) {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        self.fields
            .extend(form_urlencoded::parse(query.as_bytes()).into_owned());
        let content_type = self.header("content-type").unwrap_or_default();
        if let Some((_, boundary)) = content_type.split_once("boundary=") {
            let separator = format!("\r\n--{boundary}");
            self.read_multipart_form(body, &separator);
        } else {
            self.fields
                .extend(form_urlencoded::parse(body).into_owned());
        }
    }

    fn read_multipart_form(&mut self, body: &[u8], separator: &str) {
        let text = format!("\r\n{}", String::from_utf8_lossy(body));
        for part in text.split(separator) {
            let Some((head, contents)) = part.split_once("\r\n\r\n") else {
                continue;
            };
            let name = between(head, " name=\"", "\"").unwrap();
            let file_name = between(head, "filename=\"", "\"");
            self.fields
                .push((name.to_owned(), file_name.unwrap_or(contents).to_owned()));
            if let Some(file_name) = file_name {
                self.file = Some(File {
                    name: file_name.to_owned(),
                    bytes: contents.into(),
                });
            }
        }
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(other, _)| other == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        let named = self.fields.iter().filter(|(other, _)| other == name);
        named.map(|(_, value)| value.as_str()).collect()
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.all(name).pop()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.field(name)?.parse().ok()
    }

    /// Describes the request in one line, by which a test finds it.
    pub fn line(&self) -> String {
        let function = self.field("wsfunction").unwrap_or_default();
        format!("{} {} {function}", self.method, self.target)
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

pub struct Response {
    status: u16,
    headers: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let response = Self {
            status,
            headers: String::new(),
            body: body.into(),
        };
        response.with("Content-Type", content_type)
    }

    pub fn json(status: u16, value: &Value) -> Self {
        Self::new(status, "application/json; charset=utf-8", value.to_string())
    }

    pub fn file(file: &File) -> Self {
        Self::new(200, "application/octet-stream", file.bytes.clone())
            .with("Content-Disposition", "attachment")
    }

    pub fn redirect(target: &str) -> Self {
        Self::new(302, "text/html", "").with("Location", target)
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let Self {
            status,
            headers,
            body,
        } = self;
        let length = body.len();
        let head = format!("HTTP/1.1 {status} \r\n{headers}Content-Length: {length}\r\n\r\n");
        [head.as_bytes(), body].concat()
    }
}
