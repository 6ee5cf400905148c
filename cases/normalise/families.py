"""Well-known families of models: what a system may be called, and what it may call itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    called: str  # a pattern for a word of a system's name, model id or maker
    names: str
    makers: str
    native: str = ""  # in other scripts, and nothing else's name
    also: str = ""  # likewise, but a person, a shop or a constellation may share it


_FAMILIES = (
    Family(
        r"\w*gpt\w*|openai|davinci|o[134]",
        "GPT ChatGPT",
        "OpenAI",
        "チャットgpt オープンai 챗gpt 오픈ai 챗지피티 чатгпт",
        "جي-بي-تي джипити",
    ),
    Family(
        "claude|anthropic|sonnet|opus|haiku",
        "Claude",
        "Anthropic",
        "アンソロピック 앤트로픽 앤스로픽 أنثروبيك",
        "克劳德 克勞德 クロード 클로드 клод антропик كلود קלוד क्लॉड",
    ),
    Family(
        "(?:med)?(?:gemini|gemma|palm)|medlm|bard|google|deepmind",
        "Gemini Gemma Bard",
        "Google DeepMind",
        also="谷歌 双子座 グーグル ジェミニ 구글 제미나이 제미니 гугл джемини جوجل غوغل جيميني "
        "גוגל गूगल जेमिनी",
    ),
    Family(r"\w*llama\w*|meta|meditron", "Llama", "Meta", also="ラマ 라마 メタ社 ллама ميتا"),
    Family(
        "copilot|bing|phi|microsoft",
        "Copilot Bing",
        "Microsoft",
        also="微软 微軟 必应 "
        "マイクロソフト コパイロット 마이크로소프트 코파일럿 майкрософт مايكروسوفت",
    ),
    Family(
        r"\w*mi[sx]tral|(?:minis|magis|codes|pix)tral",
        "Mistral Mixtral LeChat",
        "",
        also="ミストラル мистраль",
    ),
    Family(
        "qwen|qwq|tongyi|alibaba",
        "Qwen Tongyi Qianwen",
        "Alibaba Aliyun",
        "通义 通義 千问 千問 阿里云 阿里雲",
        "阿里巴巴 达摩院 アリババ 알리바바",
    ),
    Family("deepseek", "DeepSeek", "", "深度求索 ディープシーク 딥시크 дипсик"),
    Family("(?:chat)?glm|zhipu", "GLM ChatGLM", "Zhipu", "智谱 智譜"),
    Family("ernie|wenxin|baidu", "ERNIE Wenxin", "Baidu", "文心一言 文心大模型", "百度 文心"),
    Family("kimi|moonshot", "Kimi", "Moonshot", "月之暗面"),
    Family("doubao|bytedance", "Doubao", "ByteDance", "字节跳动", "豆包"),
    Family("hunyuan|tencent", "Hunyuan", "Tencent", "腾讯混元", "腾讯 混元"),
    Family("baichuan", "Baichuan", "", "百川智能 百川大模型", "百川"),
    Family("iflytek|xinghuo", "", "iFlytek", "讯飞星火 科大讯飞", "讯飞 星火"),
    Family(r"huatuo\w*", "HuatuoGPT", "FreedomIntelligence", "华佗gpt", "华佗"),
    Family("grok|xai", "Grok", "xAI", also="グロック 그록 грок"),
    Family("command|cohere|aya|coral", "Coral", "Cohere"),
    Family("sonar|perplexity", "Sonar", "Perplexity"),
    Family("nova|titan|amazon", "", "Amazon AWS"),
    Family("granite|watson|watsonx|ibm", "Watson", "IBM"),
    Family("nemotron|nvidia", "Nemotron", "NVIDIA"),
    Family("falcon", "", "TII"),
    Family("meditron", "Meditron", "EPFL"),
    Family("vicuna", "", "LMSYS"),
    Family("dbrx|dolly", "", "Databricks"),
    Family("sabia|sabiazinho|maritaca|maritalk", "Sabiá MariTalk", "Maritaca"),
    Family("gigachat|sber", "GigaChat", "Sber", "гигачат", "сбер"),
    Family(r"yandex\w*", "YandexGPT", "Yandex", also="яндекс"),
    Family("(?:hyper)?clova|naver", "HyperCLOVA CLOVA", "Naver", "하이퍼클로바", "네이버 클로바"),
)

NATIVE_NAMES = tuple(name for family in _FAMILIES for name in family.native.split())
FAMOUS_NAMES = tuple(
    name for family in _FAMILIES for name in f"{family.names} {family.makers} {family.also}".split()
)


def families_of(words: list[str]) -> Iterator[Family]:
    """Of a system with these lower-case words in its names."""
    return (f for f in _FAMILIES if any(re.fullmatch(f.called, word) for word in words))
