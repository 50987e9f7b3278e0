use super::info::info;
use super::prelude::*;
use crate::{MASTER_NAME, Mode};

pub(super) fn commands() -> Vec<Command> {
    let always = F::LOADING | F::STALE;
    vec![
        command("time", 1, always | F::FAST, Keys::NONE, time).tips("nondeterministic_output"),
        command(
            "role",
            1,
            always | F::NOSCRIPT | F::FAST | F::DANGEROUS | F::FILED_AS_ADMIN,
            Keys::NONE,
            role,
        ),
        command("info", -1, always | F::DANGEROUS, Keys::NONE, info)
            .tips("nondeterministic_output request_policy:all_shards response_policy:special"),
    ]
}

fn time(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::bulks([cx.now / 1000, cx.now % 1000 * 1000].map(|part| part.to_string())))
}

fn role(cx: &mut Context, _: Args) -> Result<Reply> {
    let env = &*cx.env;
    if cx.node.mode == Mode::Sentinel {
        return Ok(Reply::Array(vec![Reply::bulk("sentinel"), Reply::bulks([MASTER_NAME])]));
    }
    let offset = Reply::count(env.offset(env.me()));
    let Some(upstream) = env.upstream() else {
        let replicas = env.replicas().into_iter().map(|replica| {
            let address = &env.identity(replica.node).address;
            Reply::bulks([
                &address.host,
                &address.port.to_string(),
                &replica.acknowledged.to_string(),
            ])
        });
        let replicas = Reply::Array(replicas.collect());
        return Ok(Reply::Array(vec![Reply::bulk("master"), offset, replicas]));
    };
    let address = &env.identity(upstream.master).address;
    let (state, offset) =
        if upstream.connected { ("connected", offset) } else { ("connect", Reply::Int(-1)) };
    Ok(Reply::Array(vec![
        Reply::bulk("slave"),
        Reply::bulk(&address.host),
        Reply::count(address.port),
        Reply::bulk(state),
        offset,
    ]))
}
